// A requirement's level, methods and attributes: the filter by them, and their list in its details.

// An attribute with more values than this is free text, which the search finds.
const MOST_VALUES = 30;
const LONGEST_VALUE = 40;

// Return each [key, value] that a requirement can be filtered by. A cell may list several values.
function facetsOf(requirement) {
  if (!requirement.facets) {
    requirement.facets = [["level", requirement.level], ...requirement.methods.map((method) => ["method", method])];
    for (const [key, written] of requirement.attributes) {
      const name = ["level", "method"].includes(key) ? `${key} (spec)` : key;
      for (const value of written.split(/[,;\n]/)) requirement.facets.push([name, value.trim()]);
    }
  }
  return requirement.facets;
}

function hasFacet(requirement, chosen) {
  return facetsOf(requirement).some(([key, value]) => `${key}=${value}` === chosen);
}

// Fill the select with a group for each key that tells some requirements from others.
function fillAttributeFilter(select) {
  const countsByKey = new Map();
  for (const requirement of data.requirements) {
    for (const [key, value] of facetsOf(requirement)) {
      if (!countsByKey.has(key)) countsByKey.set(key, new Map());
      const counts = countsByKey.get(key);
      if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }
  for (const [key, counts] of countsByKey) {
    const values = [...counts.keys()].sort();
    const isFreeText = values.length > MOST_VALUES || values.some((value) => value.length > LONGEST_VALUE);
    if (isFreeText || values.every((value) => counts.get(value) >= data.requirements.length)) continue;
    const options = values.map((value) => new Option(`${key}: ${value} (${counts.get(value)})`, `${key}=${value}`));
    select.append(element("optgroup", { label: key }, options));
  }
  select.hidden = select.options.length === 1;
}

function attributeList(requirement) {
  const pairs = [["level", requirement.level], ["method", requirement.methods.join(", ")], ...requirement.attributes];
  return element("dl", "attributes", pairs.map(([key, value]) => [element("dt", {}, key), element("dd", {}, value)]));
}
