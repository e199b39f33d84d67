// The page's state, which lives in its address: `#tests&q=door&unlinked`, or `#verdict=failed&req=FR-1`.

// `req` and `test` name the open row.
const TEXT_FIELDS = ["q", "spec", "verdict", "attribute", "order", "req", "test"];
const VIEW_NAMES = ["requirements", ...[...document.querySelectorAll("nav a")].map((tab) => tab.hash.slice(1))];

function readState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const state = {
    view: VIEW_NAMES.find((name) => parameters.has(name)) ?? "requirements",
    unlinked: parameters.has("unlinked"),
  };
  for (const name of TEXT_FIELDS) state[name] = parameters.get(name) ?? "";
  return state;
}

function addressOf(state) {
  const parts = TEXT_FIELDS.filter((name) => state[name]).map((name) => `${name}=${encodeURIComponent(state[name])}`);
  if (state.unlinked) parts.unshift("unlinked");
  if (state.view && state.view !== "requirements") parts.unshift(state.view);
  return `#${parts.join("&") || "requirements"}`;
}

// Put some changes into the address, as a step that Back undoes.
function pushState(changes) {
  history.pushState(null, "", addressOf({ ...readState(), ...changes }));
}

// The same for changes that are too small for a step, such as a key that is typed.
function replaceState(changes) {
  history.replaceState(null, "", addressOf({ ...readState(), ...changes }));
}

// Make a row draw its body when it first opens, and keep its name in the address while it is the last one opened.
function makeOpenable(row, field, name, drawBody) {
  row.dataset[field] = name;
  row.addBody = () => {
    if (row.children.length === 1) row.append(drawBody());
  };
  row.ontoggle = row.addBody;
  // A click, and not the toggle, since printing opens rows too.
  row.firstChild.onclick = (event) => {
    if (event.target.closest("a")) return;
    if (!row.open) replaceState({ [field]: name });
    else if (readState()[field] === name) replaceState({ [field]: "" });
  };
  return row;
}

function openRow(row) {
  row.addBody();
  row.open = true;
}
