import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { openSample } from "../../state/open-table";
import { sampleName } from "../../state/signals";
import { isSimulated, listSamples } from "../../wasm/ui";

const THUMBNAIL_URLS = import.meta.glob<string>("../../wasm/*.svg", { query: "?url", import: "default", eager: true });
/** Intrinsic size of a thumbnail, which reserves its space before it loads. */
const THUMBNAIL_SIZE_PX = { width: 200, height: 120 };

export function SampleGallery({ close }: { close(): void }): JSX.Element {
  const renderGroup = (heading: string, isSimulatedGroup: boolean): JSX.Element => (
    <>
      <h2>{heading}</h2>
      <div class="gallery">
        {listSamples()
          .filter(({ name }) => isSimulated(name) === isSimulatedGroup)
          .map(({ name, title, description }) => (
            <Button
              key={name}
              pressed={name === sampleName.value}
              onClick={() => {
                close();
                void openSample(name);
              }}
            >
              <img src={THUMBNAIL_URLS[`../../wasm/${name}.svg`]} alt="" {...THUMBNAIL_SIZE_PX} />
              <strong>{title}</strong> <small>{description}</small>
            </Button>
          ))}
      </div>
    </>
  );
  return (
    <>
      {renderGroup("Real tables", false)}
      {renderGroup("Make your own", true)}
    </>
  );
}
