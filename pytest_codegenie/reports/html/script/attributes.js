// A requirement's level, methods and attributes: the filter by them, and their list in its details.

// Tell whether a requirement has what facets.py offers as `key=value`. A cell may list several values.
function hasFacet(requirement, chosen) {
  const { level, methods, attributes } = detailsOf(requirement);
  const facets = [`level=${level}`, ...methods.map((method) => `method=${method}`)];
  for (const [key, written] of attributes) {
    const name = ["level", "method"].includes(key) ? `${key} (spec)` : key;
    facets.push(...written.split(/[,;\n]/).map((value) => `${name}=${value.trim()}`));
  }
  return facets.includes(chosen);
}

// Return the level, the methods, and the attributes that the text does not show. It is null for mere defaults.
function attributeList({ level, methods, attributes, inText }) {
  const others = attributes.filter(([key]) => !inText.includes(key));
  if (others.length === 0 && level === "must" && methods.join() === "test") return null;
  const pairs = [["level", level], ["method", methods.join(", ")], ...others];
  const drawn = pairs.map(([key, value]) => {
    return element("div", {}, element("dt", {}, key.replaceAll("_", " ")), element("dd", {}, withCodeAndLinks(value)));
  });
  return element("dl", "attributes", drawn);
}
