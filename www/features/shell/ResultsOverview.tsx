import type { ComponentChildren, JSX } from "preact";
import { Button } from "../../components/Button";
import { Slider } from "../../components/Slider";
import { isStale } from "../../state/scheduler";
import {
  currentTable,
  errorMessages,
  filterReport,
  isLabeled,
  report,
  runningPhase,
  sampleName,
  settingsWithoutThreshold,
} from "../../state/signals";
import { type FigureSpec, getGeneratorParams, listSamples, type Phase } from "../../wasm/ui";
import { bindSetting } from "../common/bind-setting";
import { Figure } from "../common/Figure";
import { HideableControl } from "../common/HideableControl";
import { DifficultySliders } from "../data/GeneratorControls";
import { THRESHOLD_STEP } from "../filter/ThresholdSlider";

function goToSection(phase: Phase): void {
  const section = document.querySelector<HTMLElement>(`section[data-phase=${phase}]`);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

interface PanelProps {
  phase: Phase;
  title: string;
  figure: FigureSpec;
  /** The result in words; undefined if there is none. */
  children: ComponentChildren;
}

function Panel({ phase, title, figure, children: sentence }: PanelProps): JSX.Element {
  const isOutdated = isStale(phase);
  const placeholder = runningPhase.value ? "Working…" : "Not run yet.";
  return (
    <div class={isOutdated ? "overview-panel stale" : "overview-panel"}>
      <h3>
        <Button variant="link" onClick={() => goToSection(phase)}>
          {title} <span aria-hidden="true">↓</span>
        </Button>
        {isOutdated && !runningPhase.value && <span class="badge">Not up to date</span>}
      </h3>
      <Figure figure={figure} />
      <p>{errorMessages.value[phase] ? "This step failed; its section says why." : (sentence ?? placeholder)}</p>
    </div>
  );
}

function WeightSlider(): JSX.Element {
  const { value = filterReport.value?.default_threshold ?? 0, onChange } = bindSetting("filter", "threshold");
  return (
    <Slider
      label={`Set aside under weight ${value.toFixed(2)}`}
      value={value}
      min={0}
      max={1}
      step={THRESHOLD_STEP}
      onChange={onChange}
    />
  );
}

function DoubtfulRowsPanel(): JSX.Element {
  return (
    <Panel phase="filter" title="Which rows to doubt" figure={{ kind: "doubtful-rows" }}>
      {isLabeled.value ? filterReport.value?.sentence : "Without a label, no row is doubted."}
    </Panel>
  );
}

/** The three results side by side, with the controls that change all of them. */
export function ResultsOverview(): JSX.Element | null {
  const table = currentTable.value;
  if (!table) return null;
  const sample = listSamples().find(({ name }) => name === sampleName.value);
  const generatorParams = sample && getGeneratorParams(sample.name, settingsWithoutThreshold.value);
  const findingCount = table.scene
    .listFindings(settingsWithoutThreshold.value)
    .findings.filter((finding) => !finding.is_fixed).length;
  return (
    <section class="card overview" aria-label="Overview">
      <header>
        <h2>{sample?.title ?? table.source.name}</h2>
        <Button variant="link" onClick={() => goToSection("open")}>
          {generatorParams ? "Simulated data" : "Data"}
          {table.overview.label_alternatives && !sample && ", with a guessed label"}
          {findingCount > 0 && `: ${findingCount} to check`} <span aria-hidden="true">↓</span>
        </Button>
      </header>
      <div class="controls">
        {generatorParams && <DifficultySliders key={table.source} params={generatorParams} />}
        {!generatorParams && isLabeled.value && (
          <HideableControl name="threshold">
            <WeightSlider />
          </HideableControl>
        )}
      </div>
      <div class="overview-panels">
        <DoubtfulRowsPanel />
        <Panel
          phase="map"
          title={isLabeled.value ? "How the classes lie" : "How the rows group"}
          figure={{ kind: "map", kept: false, view: isLabeled.value ? "classes" : "clusters" }}
        >
          {report.value?.map?.sentence}
        </Panel>
        <Panel phase="rules" title="What separates them" figure={{ kind: "regions", rule: undefined }}>
          {report.value?.rules?.sentence}
        </Panel>
      </div>
    </section>
  );
}
