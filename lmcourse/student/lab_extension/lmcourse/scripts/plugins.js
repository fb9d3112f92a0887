// Each plugin can be disabled by its id. Those for notebooks work on the course's only.
import { catchUp } from "./catching_up.js";
import { showFailedCells } from "./failed_cells.js";
import { formgraderTab } from "./formgrader_tab.js";
import { lab } from "./lab.js";
import { explainMissingNames } from "./missing_names.js";
import { coverSleepingWidgets } from "./sleeping_widgets.js";
import { keepTyping } from "./typing.js";
import { markWrittenAnswers } from "./written_answers.js";

function plugin(name, attach) {
  return {
    id: `lmcourse:${name}`,
    autoStart: true,
    requires: [lab.INotebookTracker],
    activate(app, notebooks) {
      notebooks.widgetAdded.connect(async (_, panel) => {
        await panel.context.ready;
        if (panel.model?.getMetadata("lmcourse")) attach(panel);
      });
    },
  };
}

export const plugins = [
  plugin("catching-up", catchUp),
  plugin("failed-cells", showFailedCells),
  plugin("missing-names", explainMissingNames),
  plugin("sleeping-widgets", coverSleepingWidgets),
  plugin("typing", keepTyping),
  plugin("written-answers", markWrittenAnswers),
  formgraderTab,
];
