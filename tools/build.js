// `npm run build`: builds the site into dist/.
import { buildSite } from "./build-site.js";

buildSite();
console.log("Built the site in dist/.");
