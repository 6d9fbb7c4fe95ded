// Answers requests as Netlify would, with its own parser and engine.
// Usage, from the folder that has those packages: node netlify.mjs _redirects URL...
import { createRequire } from "node:module";

const require = createRequire(`${process.cwd()}/`);
const { parseAllRedirects } = await import(require.resolve("@netlify/redirect-parser"));
const [file, ...urls] = process.argv.slice(2);

const { redirects, errors } = await parseAllRedirects({ redirectsFiles: [file] });
if (errors.length) throw errors[0];
const rules = redirects.map(({ from, query, ...rest }) => ({ ...rest, origin: from, params: query }));
const engine = await require("netlify-redirector").parseJSON(JSON.stringify(rules), {});

function answer(url) {
  const [, scheme, host, path, query] = url.match(/^(\w+):\/\/([^/]+)([^?]*)\??(.*)/);
  const rule = engine.match({ scheme, host, path, query, getHeader: () => "", getCookie: () => "" });
  return rule ? [rule.status, rule.to] : [404, null];
}
console.log(JSON.stringify(urls.map(answer)));
