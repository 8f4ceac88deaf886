// The page is complete without this script, which adds the filters, the theme switch and the treemap's keys.
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const STEP = 10;
root.classList.add("with-script");

const theme = document.getElementById("theme");
let dark = matchMedia("(prefers-color-scheme: dark)").matches;
theme.ariaPressed = dark;
theme.onclick = () => {
  theme.ariaPressed = dark = !dark;
  root.style.colorScheme = dark ? "dark" : "light";
};

// A list is a section's cards. A card is one item, or a group that shows while any of its items does.
function filterable(form) {
  const section = form.closest("section");
  const cards = all(":scope > details", section);
  const [status, more] = section.querySelector(".list-end").children;
  let limit = STEP;

  function update() {
    const { text, ...chosen } = Object.fromEntries(new FormData(form));
    const words = text.toLowerCase().split(/\s+/);
    const filtering = text.trim() || Object.values(chosen).some(Boolean);
    const fits = (item) =>
      Object.entries(chosen).every(([name, value]) => !value || item.dataset[name] === value) &&
      words.every((word) => wording(item).includes(word));
    let found = 0;
    for (const card of cards) {
      const items = all(".item", card);
      for (const item of items) item.hidden = !fits(item);
      const matches = items.length ? items.some((item) => !item.hidden) : fits(card);
      card.hidden = !matches || ++found > limit;
      if (items.length && filtering && !card.hidden) card.open = true;
    }
    status.textContent = found ? `Showing ${Math.min(found, limit)} of ${found}` : "Nothing matches.";
    more.hidden = found <= limit;
  }

  form.oninput = () => ((limit = STEP), update());
  form.onsubmit = (event) => event.preventDefault();
  more.onclick = () => {
    const before = cards.filter((card) => !card.hidden).length;
    limit *= 3;
    update();
    cards.filter((card) => !card.hidden)[before].firstElementChild.focus();
  };
  update();

  return function reveal(card) {
    if (card.hidden) {
      form.reset();
      limit = Math.max(limit, cards.indexOf(card) + 1);
      update();
    }
    card.open = true;
    card.scrollIntoView();
    card.firstElementChild.focus();
  };
}

// A diff interleaves two texts, and each should be found as it was written.
function wording(item) {
  const sides = all(".diff", item).flatMap((diff) =>
    ["INS", "DEL"].map((other) =>
      [...diff.childNodes].map((run) => (run.nodeName === other ? "" : run.textContent)).join(""),
    ),
  );
  return [item.textContent, item.parentElement.id, ...sides].join("\n").toLowerCase();
}

const reveals = new Map(all("form").map((form) => [form.closest("section"), filterable(form)]));
function follow(hash) {
  const card = document.getElementById(hash.slice(1));
  if (card?.matches("details")) reveals.get(card.parentElement)(card);
}
for (const point of all(".point")) point.onclick = () => follow(point.hash);
follow(location.hash);

document.getElementById("to-held")?.addEventListener("click", () => {
  const form = document.querySelector("#dreams form");
  form.reset();
  form.elements.state.value = "held";
  form.oninput();
});

const tiles = all(".tile");
const MOVES = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
tiles.forEach((tile, index) => {
  tile.onpointerenter = () => (document.getElementById("tile").textContent = tile.ariaLabel);
  tile.onclick = () => tile.focus();
  tile.onfocus = () => {
    for (const other of tiles) other.tabIndex = other === tile ? 0 : -1;
    tile.onpointerenter();
  };
  tile.onkeydown = (event) => {
    if (!MOVES[event.key]) return;
    event.preventDefault();
    tiles.at((index + MOVES[event.key]) % tiles.length).focus();
  };
});
