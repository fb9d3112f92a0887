"""From a submission to its result: intake, the engine, the judge and the batch."""
