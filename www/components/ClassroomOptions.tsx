import type { JSX } from "preact";
import type { Control, DisplaySettings } from "../wasm/ui";
import { Checkbox } from "./Checkbox";
import { Disclosure } from "./Disclosure";
import { ReadOnlyField } from "./ReadOnlyField";
import { Select } from "./Select";
import { TextField } from "./TextField";

const CONTROL_LABELS: Record<Control, string> = {
  open: "Open a table",
  samples: "Samples and lessons",
  link: "Copy link",
  export: "Export",
  columns: "Columns",
  preset: "Defaults",
  seed: "Seed",
  threshold: "Threshold",
  prototypes: "Prototypes",
  flip: "Flipping labels",
  "map-size": "Map size",
  shapes: "Network",
  settings: "More settings",
  rows: "Row table",
};

interface ClassroomOptionsProps {
  /** The display settings of the link. */
  displaySettings: DisplaySettings;
  onChange(changes: DisplaySettings): void;
  url: string;
}

/** Inputs for the display settings of a shared link, and the HTML that embeds `url`. */
export function ClassroomOptions({ displaySettings, onChange, url }: ClassroomOptionsProps): JSX.Element {
  const { title, note, questions, section, hide: hiddenControls = [], projector } = displaySettings;
  const setControlHidden = (control: Control, isHidden: boolean): void => {
    const hide = isHidden ? [...hiddenControls, control] : hiddenControls.filter((other) => other !== control);
    onChange({ hide });
  };
  return (
    <Disclosure title="For a class">
      <TextField label="Title" value={title} onChange={(text) => onChange({ title: text })} />
      <TextField label="Note" isMultiline value={note} onChange={(text) => onChange({ note: text })} />
      <TextField
        label="Questions, one on each line"
        isMultiline
        value={questions}
        onChange={(text) => onChange({ questions: text })}
      />
      <div class="controls">
        <Select
          label="Show"
          value={section}
          options={[
            [undefined, "The whole page"],
            ["data", "Data alone"],
            ["filter", "Filter alone"],
            ["map", "Map alone"],
            ["rules", "Rules alone"],
          ]}
          onChange={(sectionName) => onChange({ section: sectionName })}
        />
        <Checkbox
          label="For a projector"
          value={projector}
          onChange={(isChecked) => onChange({ projector: isChecked })}
        />
      </div>
      <fieldset class="field checkbox-group">
        <legend>Hide</legend>
        {(Object.keys(CONTROL_LABELS) as Control[]).map((control) => (
          <Checkbox
            key={control}
            label={CONTROL_LABELS[control]}
            value={hiddenControls.includes(control)}
            onChange={(isChecked) => setControlHidden(control, isChecked)}
          />
        ))}
      </fieldset>
      <ReadOnlyField
        label="To embed in a course page"
        value={`<iframe src="${url.replaceAll("&", "&amp;")}" title="Siftmap" allow="clipboard-write" width="100%" height="900"></iframe>`}
      />
    </Disclosure>
  );
}
