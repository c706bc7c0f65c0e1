import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { FileButton } from "../../components/FileButton";
import { openFile, openLink, parseTableUrl } from "../../state/open-table";
import type { Link } from "../../wasm/ui";

/** Prompts the user to open the file that `link` refers to, or to consent to its download. */
export function PendingLinkBanner({ link }: { link: Link }): JSX.Element {
  if (!("url" in link.table)) {
    const fileName = link.settings.page?.name;
    return (
      <div class="banner with-actions">
        <p>
          This link stands for {fileName ? `the file “${fileName}”, which` : "a file that"} it does not contain. Open
          that file to run it.
        </p>
        <FileButton label="Choose the file" onSelect={openFile} />
      </div>
    );
  }
  const { host, href } = parseTableUrl(link.table.url);
  return (
    <div class="banner with-actions">
      <p>
        This link's table is on another site, which will see your computer's address: <code>{href}</code>
      </p>
      <Button variant="primary" onClick={() => openLink(() => link, true)}>
        Load it from {host}
      </Button>
    </div>
  );
}
