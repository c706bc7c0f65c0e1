import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Disclosure } from "../../components/Disclosure";
import { NumberField } from "../../components/NumberField";
import { RadioGroup } from "../../components/RadioGroup";
import { ResultTableView } from "../../components/ResultTableView";
import { Select } from "../../components/Select";
import { currentTable, isLabeled, mapQualityTable, report } from "../../state/signals";
import type { MapView } from "../../wasm/ui";

import { bindSetting } from "../common/bind-setting";
import { Figure } from "../common/Figure";
import { HideableControl } from "../common/HideableControl";
import { Section } from "../common/Section";
import { ClusterList } from "./ClusterList";
import { MapTrainingControls } from "./MapTrainingControls";

const EXPLANATION = (
  <>
    <p>
      A self-organizing map is a net of units, each with a vector like a row's. It starts flat, along the first two
      principal components. Each row pulls its nearest unit <i>c</i> and, less and less, the units around it, until the
      net has draped itself over the rows. Labels play no part; they are only painted on afterwards. The units are then
      grouped into clusters by k-means.
    </p>
    <p class="formula">wᵢ = Σ h(i, c(x)) · x ÷ Σ h(i, c(x))</p>
    <p>
      Quantization error is the mean distance from a row to its unit, in standard deviations. Topographic error is the
      share of rows whose two nearest units do not touch. Purity is the share of rows in their cell's commonest class,
      and the border counts the edges between cells of different classes.
    </p>
  </>
);

/** Returns the values by which the map can be colored. The first is the default. */
function getViewOptions(hasClasses: boolean, featureNames: string[]): [view: MapView, label: string][] {
  const options: [MapView, string][] = [];
  if (hasClasses) options.push(["classes", "Classes"], ["weight", "Mean weight"]);
  options.push(
    ["clusters", "Clusters"],
    ["distance", "Distance to neighbours (U-matrix)"],
    ["hits", "Rows in each cell"],
  );
  for (const [featureIndex, name] of featureNames.entries()) {
    options.push([{ feature: featureIndex }, `Feature: ${name}`]);
  }
  return options;
}

export function MapSection(): JSX.Element {
  const selectedViewLabel = useSignal<string | undefined>(undefined);
  const overview = currentTable.value?.overview;
  const mapReport = report.value?.map;

  const viewOptions = getViewOptions(isLabeled.value, overview?.features ?? []);
  const selectedOption = viewOptions.find(([, label]) => label === selectedViewLabel.value) ?? viewOptions[0];
  const [view = "hits", viewLabel] = selectedOption ?? [];
  const hasSecondMap = mapReport?.has_second_map && view !== "clusters";
  const clusterList = <ClusterList clusters={mapReport?.clusters ?? []} />;
  const latticeBinding = bindSetting("map", "lattice");
  return (
    <Section
      stepNumber={3}
      title="Map"
      subtitle={isLabeled.value ? "How do the classes lie?" : "How do the rows lie?"}
      phase="map"
      lab="map"
      summary={mapReport?.sentence}
      controls={
        <>
          <Select
            label="Colour by"
            value={viewLabel}
            options={viewOptions.map(([, label]) => [label, label])}
            onChange={(label) => {
              selectedViewLabel.value = label;
            }}
          />
          <NumberField label="Clusters" placeholder={mapReport?.clusters.length} {...bindSetting("map", "clusters")} />
          <HideableControl name="map-size">
            {" "}
            <NumberField label="Width" placeholder={mapReport?.lattice.width} {...bindSetting("map", "width")} />
            <NumberField label="Height" placeholder={mapReport?.lattice.height} {...bindSetting("map", "height")} />
            <RadioGroup
              label="Cells"
              {...latticeBinding}
              value={latticeBinding.value ?? mapReport?.lattice.tiling}
              options={[
                ["hexagonal", "Hexagons"],
                ["rectangular", "Squares"],
              ]}
            />
          </HideableControl>
        </>
      }
      advancedControls={<MapTrainingControls />}
      disclosures={
        <Disclosure title="Quality of the maps">
          <ResultTableView table={mapQualityTable.value} />
        </Disclosure>
      }
      explanation={EXPLANATION}
    >
      <div class="two-column">
        <Figure figure={{ kind: "map", kept: false, view }} title="Map of all rows" />
        {hasSecondMap ? (
          <Figure figure={{ kind: "map", kept: true, view }} title="Map of the kept rows" />
        ) : (
          clusterList
        )}
      </div>
      {hasSecondMap && clusterList}
      <div class="feature-planes">
        {mapReport?.discriminative_features.map((feature) => (
          <Figure key={feature} figure={{ kind: "map", kept: false, view: { feature } }} />
        ))}
      </div>
    </Section>
  );
}
