import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { NumberField } from "../../components/NumberField";
import { RadioGroup } from "../../components/RadioGroup";
import { Slider } from "../../components/Slider";
import { openSample } from "../../state/open-table";
import { openLab } from "../../state/settings-actions";
import { currentTable, errorMessages, report, resolvedSettings, sampleName } from "../../state/signals";
import type { Lab } from "../../wasm/ui";
import { bindSetting } from "../common/bind-setting";
import { Figure } from "../common/Figure";
import { HideableControl } from "../common/HideableControl";
import { PaintCanvas } from "../data/PaintEditor";
import { MapTrainingControls } from "../map/MapTrainingControls";
import { ShapeControls } from "../rules/ShapeControls";
import { FULL_RUN_STEP_SIZE, SPEED_LEVELS, type Training, useTraining } from "./use-training";

const LAB_OPTIONS: [Lab, string][] = [
  ["filter", "LVQ"],
  ["map", "Map"],
  ["rules", "FSM network"],
];

const LAB_NOTES: Record<Lab, string> = {
  filter:
    "These are the paper's runs; the automatic defaults also vary the prototypes and the view of the features. With more than two features, the cells are shown where they cut this plane.",
  map: "Each unit is placed where its vector lies among the rows. The topographic error is the share of rows whose two nearest units do not touch.",
  rules:
    "The first growth, before cross-validation selects a size. Point at the plot to see the membership degrees of smooth nodes.",
};

function LearnerControls({ lab }: { lab: Lab }): JSX.Element {
  const defaults = resolvedSettings.value.paper_filter;
  const lattice = report.value?.map?.lattice;
  if (lab === "rules") return <ShapeControls />;
  if (lab === "map") {
    return (
      <>
        <MapTrainingControls />
        <HideableControl name="map-size">
          <NumberField label="Width" placeholder={lattice?.width} {...bindSetting("map", "width")} />
          <NumberField label="Height" placeholder={lattice?.height} {...bindSetting("map", "height")} />
        </HideableControl>
      </>
    );
  }
  return (
    <>
      <HideableControl name="prototypes">
        <NumberField
          label="Prototypes"
          placeholder={defaults.prototype_count}
          {...bindSetting("filter", "prototypes")}
        />
      </HideableControl>
      <NumberField
        label="Learning rate"
        allowFraction
        placeholder={defaults.learning_rate}
        {...bindSetting("filter", "learning-rate")}
      />
      <NumberField label="Epochs" placeholder={defaults.epoch_count} {...bindSetting("filter", "epochs")} />
    </>
  );
}

function PlaybackControls({ lab, training }: { lab: Lab; training: Training }): JSX.Element {
  const { frame, isPlaying, speedIndex, step, restart } = training;
  const isFinished = frame.value?.isLast ?? true;
  const togglePlayback = (): void => {
    if (isFinished) restart();
    isPlaying.value = !isPlaying.value;
  };
  return (
    <div class="controls">
      <Button variant="primary play-button" onClick={togglePlayback}>
        {isPlaying.value ? "Pause" : "Play"}
      </Button>
      <Button disabled={isFinished} onClick={() => step(1)}>
        Step
      </Button>
      {lab === "filter" && (
        <Button disabled={isFinished} onClick={() => step(FULL_RUN_STEP_SIZE)}>
          Finish this run
        </Button>
      )}
      <Button onClick={restart}>Start again</Button>
      <Slider
        label="Speed"
        value={speedIndex.value}
        min={0}
        max={SPEED_LEVELS[lab].length - 1}
        step={1}
        onChange={(index) => {
          speedIndex.value = index;
        }}
      />
    </div>
  );
}

function Workbench({ lab }: { lab: Lab }): JSX.Element {
  const training = useTraining(lab);
  const { frame, errorMessage, isPlaying } = training;
  return (
    <div class="lab-layout">
      <div>
        <PlaybackControls lab={lab} training={training} />
        <Alert message={errorMessage.value ?? errorMessages.value.filter} />
        <p class="caption" aria-live={isPlaying.value ? "off" : "polite"}>
          {frame.value?.caption}
        </p>
        {frame.value && <Figure figure={{ kind: "training-frame" }} title="Training" redrawSignal={frame} />}
        <p class="note">{LAB_NOTES[lab]}</p>
      </div>
      <div>
        <div class="controls">
          <LearnerControls lab={lab} />
        </div>
        <p class="update-rule multiline">{frame.value?.updateRule}</p>
        {frame.value && (
          <div class="lab-charts">
            <Figure figure={{ kind: "training-curve", index: 0 }} redrawSignal={frame} />
            {lab === "map" && <Figure figure={{ kind: "training-curve", index: 1 }} redrawSignal={frame} />}
            {lab === "filter" && <Figure figure={{ kind: "training-weights" }} redrawSignal={frame} />}
          </div>
        )}
        {frame.value?.rules && <pre class="rule-preview">{frame.value.rules}</pre>}
        {sampleName.value === "painted" && <PaintCanvas />}
      </div>
    </div>
  );
}

/** One learner's animation, error curves, update rule and settings. */
export function LabScreen({ lab }: { lab: Lab }): JSX.Element {
  return (
    <section class="card lab" aria-labelledby="lab-title">
      <header>
        <h2 id="lab-title">Lab</h2>
        <RadioGroup label="Learner" value={lab} options={LAB_OPTIONS} onChange={openLab} />
        <span class="subtitle">{currentTable.value?.source.name}</span>
        {sampleName.value !== "painted" && (
          <HideableControl name="samples">
            <Button variant="link" onClick={() => openSample("painted")}>
              Paint here
            </Button>
          </HideableControl>
        )}
        <Button variant="link header-action" onClick={() => openLab(undefined)}>
          Leave the lab
        </Button>
      </header>
      <Workbench key={lab} lab={lab} />
    </section>
  );
}
