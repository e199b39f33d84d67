// A requirement among its parents and children, as a tree.

// A larger tree is cut, and each of its rows leads on to its own.
const MOST_TREE_ROWS = 100;

const childrenByKey = once(() => {
  const children = new Map();
  storedDetails().forEach(({ parents = [] }, position) => {
    for (const parent of parents) {
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent).push(requirements[position]);
    }
  });
  return children;
});

function childrenOf(requirement) {
  return childrenByKey().get(requirement.key) ?? [];
}

// Return the tree, or null for a requirement that stands alone.
function hierarchyOf(requirement) {
  const parents = detailsOf(requirement).parents;
  if (parents.length === 0 && childrenOf(requirement).length === 0) return null;
  const own = branchOf(requirement, new Set());
  own.firstChild.classList.add("self");
  if (parents.length === 0) return element("ul", "tree", own);
  const above = parents.map((key) => element("li", {}, treeLine(key)));
  above.at(-1).append(element("ul", {}, own));
  return element("ul", "tree", above);
}

// Return a requirement over its descendants. One that is `drawn` already is not opened again.
function branchOf(requirement, drawn) {
  const branch = element("li", {}, treeLine(requirement.key));
  if (drawn.has(requirement) || childrenOf(requirement).length === 0) return branch;
  const isTop = drawn.size === 0;
  drawn.add(requirement);
  const children = childrenOf(requirement);
  const list = element("ul", {});
  if (isTop || drawn.size + children.length <= MOST_TREE_ROWS) {
    for (const child of children) {
      list.append(branchOf(child, drawn));
      drawn.add(child);
    }
  } else {
    list.append(element("li", "muted", `${thousands(children.length)} more, in its own row`));
  }
  branch.append(list);
  return branch;
}

function treeLine(key) {
  const requirement = requirementsByKey().get(key);
  if (!requirement) return element("div", {}, keyLink(key), element("span", "muted", " is not in this report"));
  return element("div", {}, statusLabel(requirement.verdict), " ", keyLink(key), " ", withCode(requirement.title));
}
