// Short forms of long type names. Distinct names have distinct short forms.

const maxNameLength = 40;

function countCommonPrefix(first, second) {
  const index = first.findIndex((character, i) => character !== second[i]);
  return index < 0 ? first.length : index;
}

// Keeps the start of `characters`, and the word at which they differ from the most similar name.
function abbreviateName(characters, allNames) {
  const headLength = 12;
  const tailLength = maxNameLength - headLength - 2;
  const prefixLength = Math.max(0, ...allNames.filter((other) => other !== characters)
    .map((other) => countCommonPrefix(characters, other)));
  if (prefixLength < maxNameLength - 10) return `${characters.slice(0, maxNameLength - 1).join("")}…`;
  const wordStart = characters.lastIndexOf(" ", prefixLength - 1) + 1;
  const start = Math.min(Math.max(wordStart, prefixLength - 10), characters.length - tailLength);
  const end = start + tailLength;
  return [...characters.slice(0, headLength), "…", ...characters.slice(start, end), end < characters.length ? "…" : ""].join("");
}

// Maps each of `names` to its short form. Forms that would still be equal are numbered.
function abbreviateNames(names) {
  const allNames = [...new Set(names)].map((name) => [...name]);
  const entries = allNames.map((characters) => [characters.join(""),
    characters.length > maxNameLength ? abbreviateName(characters, allNames) : characters.join("")]);
  return new Map([...Map.groupBy(entries, ([, shortName]) => shortName).values()].flatMap((group) =>
    group.length === 1 ? group : group.map(([name, shortName], i) => [name, `${shortName} [${i + 1}]`])));
}

// For other text, such as a gene or file name.
function elideMiddle(content, maxLength = 60) {
  const characters = [...content];
  return characters.length <= maxLength ? content
    : [...characters.slice(0, maxLength / 2), "…", ...characters.slice(1 - maxLength / 2)].join("");
}
