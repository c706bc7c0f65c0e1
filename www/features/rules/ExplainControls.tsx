import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { ClassLabel } from "../../components/ClassLabel";
import { runPhases } from "../../state/scheduler";
import { updateSettings } from "../../state/settings-actions";
import { currentTable, settingsWithoutThreshold } from "../../state/signals";

function explainClass(className: string | undefined): void {
  updateSettings("rules", { explain: className, nodes: undefined });
  runPhases("rules");
}

/** One button for each class, which fits stand-alone rules for it. The class at `rareClassIndex` is recommended. */
export function ExplainControls({ rareClassIndex }: { rareClassIndex: number | undefined }): JSX.Element {
  const classNames = currentTable.value?.overview.classes ?? [];
  const explainedName = settingsWithoutThreshold.value.rules?.explain;
  const rareName = rareClassIndex === undefined ? undefined : classNames[rareClassIndex];
  return (
    <>
      {rareName !== undefined && (
        <p class="explain-offer">
          “{rareName}” is rare, and these rules miss some of it.{" "}
          <Button variant="primary" onClick={() => explainClass(rareName)}>
            Explain “{rareName}”
          </Button>
        </p>
      )}
      <fieldset class="explain-controls">
        <legend>Rules for</legend>
        <Button pressed={explainedName === undefined} onClick={() => explainClass(undefined)}>
          All classes
        </Button>
        {classNames.map((className, classIndex) => (
          <Button key={className} pressed={className === explainedName} onClick={() => explainClass(className)}>
            <ClassLabel classIndex={classIndex} classNames={classNames} />
          </Button>
        ))}
      </fieldset>
    </>
  );
}
