import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { ClassLabel } from "../../components/ClassLabel";
import { Disclosure } from "../../components/Disclosure";
import { NumberField } from "../../components/NumberField";
import { ParseOptions } from "../../components/ParseOptions";
import { Popover } from "../../components/Popover";
import { RadioGroup } from "../../components/RadioGroup";
import { Select, toOptions } from "../../components/Select";
import { SheetSelect } from "../../components/SheetSelect";
import { getPendingSettings, setSettings } from "../../state/scheduler";
import { selectionPreset, toggleSelection } from "../../state/selection";
import { setLabelColumn, updateDataSettings } from "../../state/settings-actions";
import {
  currentTable,
  isControlVisible,
  labelColumnName,
  labelSummary,
  pendingLink,
  sampleName,
  settingsWithoutThreshold,
} from "../../state/signals";
import { formatInteger } from "../../utils/format";
import { isJsonEqual } from "../../utils/json";
import { getGeneratorParams, listSamples, type Overview } from "../../wasm/ui";
import { bindSetting } from "../common/bind-setting";
import { HideableControl } from "../common/HideableControl";
import { Section } from "../common/Section";
import { ColumnCards } from "./ColumnCards";
import { ColumnRoleForm } from "./ColumnRoleForm";
import { FindingList } from "./FindingList";
import { GeneratorControls } from "./GeneratorControls";
import { LabelGuess } from "./LabelGuess";
import { OpenError } from "./OpenError";
import { PaintEditor } from "./PaintEditor";
import { PendingLinkBanner } from "./PendingLinkBanner";
import { SeedControls } from "./SeedControls";
import { SignalOptions } from "./SignalOptions";

/** A toggle button for each class, which selects its rows. */
function ClassChips({ overview }: { overview: Overview }): JSX.Element {
  const classNames = overview.classes;
  const classSizes = labelSummary.value?.class_sizes ?? [];
  return (
    <div class="chips">
      {classNames.map((name, index) => (
        <Button
          key={name}
          pressed={isJsonEqual(selectionPreset.value, { class: index })}
          onClick={() => toggleSelection({ class: index })}
        >
          <ClassLabel classIndex={index} classNames={classNames} />{" "}
          <small>{formatInteger(classSizes[index] ?? 0)}</small>
        </Button>
      ))}
    </div>
  );
}

/** What was assumed or skipped while reading the table. */
function ReadingNotes({ notes }: { notes: string[] }): JSX.Element {
  return (
    <ul class="reading-notes note">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}

export function DataSection(): JSX.Element {
  const { overview, source } = currentTable.value ?? {};
  const sample = listSamples().find(({ name }) => name === sampleName.value);
  const generatorParams = sample && getGeneratorParams(sample.name, settingsWithoutThreshold.value);
  const { table: dataSettings = {}, signals, preset } = settingsWithoutThreshold.value;

  const binCountField = (
    <NumberField
      label="Classes cut from the label"
      placeholder={overview?.label_bin_count ?? "none"}
      value={dataSettings.bins}
      onChange={(bins) => updateDataSettings({ bins })}
    />
  );
  const columnCards = overview && (
    <HideableControl name="columns">
      <ColumnCards key={source} columns={overview.columns} isEditable={!signals?.recording} />
    </HideableControl>
  );
  return (
    <Section
      stepNumber={1}
      title="Data"
      subtitle={sample?.title ?? source?.name ?? ""}
      phase="open"
      summary={overview?.summary}
      alert={
        <>
          {pendingLink.value && <PendingLinkBanner link={pendingLink.value} />}
          <OpenError />
        </>
      }
      controls={
        overview && (
          <HideableControl name="columns">
            {" "}
            <SheetSelect sheets={overview.sheet_list} onChange={updateDataSettings} />
            <Select
              label="Label column"
              value={labelColumnName.value}
              options={[...toOptions(overview.source_columns), [undefined, "None: find clusters"]]}
              onChange={setLabelColumn}
            />
            {overview.label_bin_count !== undefined && binCountField}
            {!signals?.recording && (
              <Popover label="Change many columns">
                {(close) => <ColumnRoleForm columns={overview.columns} close={close} />}
              </Popover>
            )}
          </HideableControl>
        )
      }
      advancedControls={
        overview && (
          <>
            <ParseOptions dataSettings={dataSettings} onChange={updateDataSettings} />
            <Select
              label="Test together rows of one"
              {...bindSetting("table", "group")}
              options={[[undefined, "(no group)"], ...toOptions(overview.source_columns)]}
            />
            {overview.label_bin_count === undefined && binCountField}
            <Checkbox
              label="Read totals and footnotes as rows"
              value={dataSettings["keep-totals"]}
              onChange={(isChecked) => updateDataSettings({ "keep-totals": isChecked })}
            />
            <Checkbox
              label="Letter case tells values apart"
              value={dataSettings["match-case"]}
              onChange={(isChecked) => updateDataSettings({ "match-case": isChecked })}
            />
          </>
        )
      }
      disclosures={
        overview && (
          <>
            {(isControlVisible("seed") || isControlVisible("preset")) && (
              <Disclosure title="Seed and defaults">
                <div class="controls">
                  {" "}
                  <HideableControl name="preset">
                    <RadioGroup
                      label="Defaults"
                      value={preset ?? "auto"}
                      options={[
                        ["auto", "Automatic"],
                        ["paper", "As in the papers"],
                      ]}
                      onChange={(nextPreset) => setSettings({ ...getPendingSettings(), preset: nextPreset })}
                    />
                  </HideableControl>
                  <HideableControl name="seed">
                    <SeedControls />
                  </HideableControl>
                </div>
              </Disclosure>
            )}
            <HideableControl name="settings">
              {overview.skipped_lines.length > 0 && (
                <Disclosure title="Skipped lines">
                  <pre class="skipped-lines">{overview.skipped_lines.join("\n")}</pre>
                </Disclosure>
              )}
              <SignalOptions overview={overview} />{" "}
            </HideableControl>
          </>
        )
      }
    >
      {sample && <p class="note">{sample.description}</p>}
      {sampleName.value === "painted" && <PaintEditor key={source} />}
      {overview && sampleName.value !== "painted" && (
        <>
          {!sample && (
            <HideableControl name="columns">
              <LabelGuess overview={overview} />
            </HideableControl>
          )}
          <ClassChips overview={overview} />
          {generatorParams ? (
            <div class="generator-layout">
              {columnCards}
              <GeneratorControls key={source} params={generatorParams} />
            </div>
          ) : (
            columnCards
          )}
          <FindingList />
          <ReadingNotes notes={[...overview.warnings, ...(labelSummary.value?.warnings ?? [])]} />
        </>
      )}
    </Section>
  );
}
