// The search page. Whatever comes from the server enters the page as text nodes, never as markup.

const PAGE_SIZE = 10;
const MOST_HITS = 10000;
const MOST_FACETS = 4;
const FACET_TYPES = new Set(["keyword", "boolean", "byte", "short", "integer", "long"]);
const TITLE_KEYS = ["title", "name", "subject", "heading"];
const [OPEN, CLOSE] = ["\ue000", "\ue001"]; // Private characters, which mark the matches in a snippet.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const address = new URLSearchParams(location.search);
const state = { index: null, page: 0, chosen: new Map() }; // chosen: for each field, the set of its values.
let running = new AbortController();

// Large integers keep their digits where the browser allows.
function keepDigits(key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

async function call(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(location.origin + path, { ...(body ? post : {}), signal });
  const answer = JSON.parse(await response.text(), keepDigits);
  if (!response.ok) throw new Error(answer.error.reason);
  return { answer, device: response.headers.get("X-Warpdex-Device") };
}

function* fieldsOf(properties = {}, prefix = "") {
  for (const [name, field] of Object.entries(properties)) {
    if (field.type && field.index !== false) yield { name: prefix + name, type: field.type };
    yield* fieldsOf(field.properties ?? field.fields, `${prefix}${name}.`);
  }
}

const termsOf = (fields, size) => Object.fromEntries(fields.map((field) => [field, { terms: { field, size } }]));

// A field makes a good facet when a few of its values cover a fair share of the documents.
async function describeIndex(name, signal) {
  const path = `/${encodeURIComponent(name)}`;
  const { answer } = await call(`${path}/_mapping`, null, signal);
  const fields = [...fieldsOf(answer[name].mappings.properties)];
  const candidates = fields.filter((field) => FACET_TYPES.has(field.type)).map((field) => field.name).slice(0, 32);
  const sample = await call(`${path}/_search`, { size: 1, aggs: termsOf(candidates, 20) }, signal);
  const facets = candidates.filter((field) => {
    const { buckets, sum_other_doc_count: others } = sample.answer.aggregations[field];
    const covered = buckets.reduce((sum, bucket) => sum + bucket.doc_count, 0);
    return buckets.length > 1 && covered > 1.5 * buckets.length && covered > others / 4;
  });
  const text = fields.filter((field) => field.type === "text").map((field) => field.name);
  const hasDocuments = sample.answer.hits.hits.every((hit) => hit._source);
  return { name, path, text, hasDocuments, facets: facets.slice(0, MOST_FACETS) };
}

function searchBody(words) {
  const { text, facets, hasDocuments } = state.index;
  const body = { from: state.page * PAGE_SIZE, size: PAGE_SIZE, aggs: termsOf(facets, 8) };
  const filter = [...state.chosen].flatMap(([field, values]) => [...values].map((value) => ({ term: { [field]: JSON.parse(value) } })));
  if (!words.trim()) return { ...body, query: { bool: { must: { match_all: {} }, filter } } };

  const should = text.map((field) => ({ match: { [field]: words } }));
  const unfinished = words.match(/[\p{L}\p{N}]{2,}$/u);
  if (unfinished) should.push(...text.map((field) => ({ prefix: { [field]: unfinished[0].toLowerCase() } })));
  const highlight = {
    fields: Object.fromEntries(text.map((field) => [field, {}])),
    pre_tags: [OPEN],
    post_tags: [CLOSE],
    encoder: "default",
    fragment_size: 140,
    number_of_fragments: 2,
  };
  const query = { bool: { should: [...should, { match_none: {} }], minimum_should_match: 1, filter } };
  return hasDocuments ? { ...body, query, highlight } : { ...body, query };
}

function marked(text) {
  const [before, ...matches] = text.split(OPEN);
  return [before, ...matches.flatMap((part) => {
    const [word, ...after] = part.split(CLOSE);
    return [element("mark", {}, word), after.join("")];
  })];
}

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

function longestText(value) {
  if (typeof value === "string") return value;
  const texts = Object.values(value ?? {}).map(longestText);
  return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

function hitItem({ _id: id, _score: score, _source: source, highlight = {} }) {
  const titleKey = TITLE_KEYS.find((key) => typeof source?.[key] === "string" && source[key]);
  const title = titleKey ? (highlight[titleKey]?.[0] ?? source[titleKey]) : id;
  const fragments = Object.entries(highlight).flatMap(([field, found]) => (field === titleKey ? [] : found));
  const snippet = fragments.slice(0, 2).join(" … ") || shortened(longestText({ ...source, [titleKey]: "" }), 240);
  const summary = element("summary", {},
    element("h2", {}, ...marked(shortened(title, 200))),
    element("p", {}, ...marked(shortened(snippet, 480))),
    element("small", {}, `${titleKey ? `id ${id} · ` : ""}score ${score.toFixed(3)}`));
  const text = source ? JSON.stringify(source, null, 2) : "This index stores no documents.";
  return element("li", {}, element("details", {}, summary, element("pre", { tabIndex: 0 }, text)));
}

// A value that is chosen stays in the list, to be unchosen, even when no hit has it.
function facetGroup(field, { buckets }) {
  const chosen = state.chosen.get(field) ?? new Set();
  const counts = new Map([...chosen].map((value) => [value, 0]));
  for (const bucket of buckets) counts.set(JSON.stringify(bucket.key_as_string ?? bucket.key), bucket.doc_count);
  const choices = [...counts].map(([value, documents]) => {
    const onchange = () => {
      if (!chosen.delete(value)) chosen.add(value);
      state.chosen.set(field, chosen);
      search(0);
    };
    const name = value.startsWith('"') ? JSON.parse(value) : value;
    const box = element("input", { type: "checkbox", id: `facet:${field}:${value}`, checked: chosen.has(value), onchange });
    return element("label", { title: name }, box, element("span", {}, name), element("small", {}, count(documents)));
  });
  return choices.length ? [element("fieldset", {}, element("legend", {}, field.replace(/\.keyword$/, "")), ...choices)] : [];
}

function show({ answer, device }, milliseconds) {
  const { value: total, relation } = answer.hits.total;
  const pages = Math.ceil(Math.min(total, MOST_HITS) / PAGE_SIZE);
  const found = `${count(total)}${relation === "gte" ? "+" : ""} ${total === 1 ? "result" : "results"}`;
  Object.assign(byId("status"), { className: "", title: `${milliseconds.toFixed(0)} ms with the round trip` });
  byId("status").replaceChildren(`${found} in ${answer.took || "under 1"} ms`, element("span", { className: "device" }, device.toUpperCase()));
  byId("hits").replaceChildren(...answer.hits.hits.map(hitItem));

  const focused = document.activeElement.id;
  byId("facets").replaceChildren(...state.index.facets.flatMap((field) => facetGroup(field, answer.aggregations[field])));
  if (focused.startsWith("facet:")) (byId(focused) ?? byId("query")).focus();

  byId("pages").hidden = pages < 2;
  byId("page").textContent = `Page ${count(state.page + 1)} of ${count(pages)}`;
  byId("previous").disabled = state.page === 0;
  byId("next").disabled = state.page + 1 >= pages;
}

function showError(error) {
  if (error.name === "AbortError") return;
  Object.assign(byId("status"), { className: "error", textContent: error.message });
  byId("hits").replaceChildren();
  byId("pages").hidden = true;
}

async function search(page) {
  running.abort();
  const { signal } = (running = new AbortController());
  const [name, words] = [byId("index").value, byId("query").value];
  if (!name) return;
  try {
    if (state.index?.name !== name) {
      byId("facets").replaceChildren();
      Object.assign(state, { index: await describeIndex(name, signal), chosen: new Map() });
    }
    state.page = page;
    const started = performance.now();
    show(await call(`${state.index.path}/_search`, searchBody(words), signal), performance.now() - started);
    history.replaceState(null, "", `${location.origin}/_ui?${new URLSearchParams({ index: name, q: words })}`);
  } catch (error) {
    showError(error);
  }
}

async function turnPage(step) {
  await search(state.page + step);
  document.querySelector("summary")?.focus();
  scrollTo(0, 0);
}

function onKey(event) {
  const stops = [byId("query"), ...document.querySelectorAll("summary")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const place = stops.indexOf(event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (step && place >= 0) stops[place + step]?.focus();
  else if (event.key === "/" && place !== 0) byId("query").select();
  else return;
  event.preventDefault();
}

async function start() {
  byId("query").value = address.get("q") ?? "";
  const { answer: indexes } = await call("/_cat/indices?format=json");
  if (!indexes.length) throw new Error("This server has no indexes yet.");
  const option = ({ index }) => element("option", { value: index, selected: index === address.get("index") }, index);
  byId("index").append(...indexes.map(option));
  await search(0);
}

byId("form").onsubmit = (event) => event.preventDefault();
byId("query").oninput = byId("index").onchange = () => search(0);
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
document.onkeydown = onKey;
start().catch(showError);
