import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "../../components/Button";
import { applyAppUpdate } from "../../state/prefetch";
import {
  currentTable,
  displaySettings,
  errorMessages,
  figureRevision,
  isControlVisible,
  pendingLink,
  sampleName,
} from "../../state/signals";
import { IS_EMBEDDED } from "../../utils/embedding";
import type { Section } from "../../wasm/ui";
import { ExerciseCard } from "../classroom/ExerciseCard";
import { HandInChecker, isCheckingHandIns } from "../classroom/HandInChecker";
import { LabScreen } from "../classroom/LabScreen";
import { LessonCard } from "../classroom/LessonCard";
import { DataSection } from "../data/DataSection";
import { FilterSection } from "../filter/FilterSection";
import { MapSection } from "../map/MapSection";
import { RowDrawer } from "../rows/RowDrawer";
import { RulesSection } from "../rules/RulesSection";
import { FingerprintBanner, FingerprintNote } from "../share/fingerprint";
import { ResumeBanner } from "../share/ResumeBanner";
import { StorageConsentBanner } from "../share/StorageConsentBanner";
import { Introduction } from "./Introduction";
import { ResultsOverview } from "./ResultsOverview";
import { Toolbar } from "./Toolbar";
import { useGlobalInput } from "./use-global-input";

const SECTIONS: [Section, () => JSX.Element][] = [
  ["data", DataSection],
  ["filter", FilterSection],
  ["map", MapSection],
  ["rules", RulesSection],
];

function Sections(): JSX.Element {
  const exclusiveSection = displaySettings.value.section;
  // The Data section displays the reason why a table is not open, so it overrides `exclusiveSection`.
  const isDataSectionRequired = !currentTable.value || pendingLink.value || errorMessages.value.open;
  const visibleSections = SECTIONS.filter(([sectionName]) => {
    if (sectionName === "data" && isDataSectionRequired) return true;
    return currentTable.value && (!exclusiveSection || sectionName === exclusiveSection);
  });
  return (
    <>
      {visibleSections.map(([sectionName, SectionComponent]) => (
        <div key={sectionName}>
          <LessonCard section={sectionName} />
          <SectionComponent key={sectionName === "data" ? sectionName : currentTable.value?.source} />
        </div>
      ))}
    </>
  );
}

export function App(): JSX.Element {
  const isDraggingFile = useGlobalInput();
  const { title, section, lab, projector = false } = displaySettings.value;
  // The Data section displays the reason why a table is not open.
  const isOpenBlocked = Boolean(!currentTable.value || pendingLink.value || errorMessages.value.open);
  const showsSections = !lab || isOpenBlocked;
  useEffect(() => {
    document.title = title ? `${title} · Siftmap` : "Siftmap";
    document.documentElement.classList.toggle("projector", projector);
    figureRevision.value++;
  }, [title, projector]);
  return (
    <>
      <Toolbar />
      <main>
        {!section && <Introduction />}
        <ExerciseCard />
        {isCheckingHandIns.value && <HandInChecker />}
        {applyAppUpdate.value && !IS_EMBEDDED && (
          <div class="banner with-actions">
            <p>A new version of Siftmap is ready.</p>
            <Button onClick={applyAppUpdate.value}>Reload</Button>
          </div>
        )}
        {!IS_EMBEDDED && (
          <>
            <FingerprintBanner />
            <ResumeBanner />
            <StorageConsentBanner />
          </>
        )}
        {showsSections && !section && !pendingLink.value && sampleName.value !== "painted" && <ResultsOverview />}
        {!showsSections && <LessonCard />}
        {lab && !showsSections ? <LabScreen lab={lab} /> : <Sections />}
      </main>
      <footer>
        <FingerprintNote />
        <p>
          After D. Sommer and M. Golz,{" "}
          <cite>Multiple Training of Vector-Based Neural Networks to detect Density Centers in Input Space</cite>, and
          W. Duch, R. Adamczak and G. Diercksen,{" "}
          <cite>Constructive density estimation network based on several different separable transfer functions</cite>.
        </p>
        <p id="figure-shortcuts">
          In a figure, click or drag to select rows. By keyboard: arrows move, Shift and arrows span a range, Enter
          selects and Escape clears.
        </p>
      </footer>
      {currentTable.value && showsSections && isControlVisible("rows") && <RowDrawer />}
      {isDraggingFile && <div class="drop-overlay">Drop the table to open it</div>}
    </>
  );
}
