"""Files of Canvas, Moodle, Blackboard and Brightspace: downloads, rosters, grade sheets."""
