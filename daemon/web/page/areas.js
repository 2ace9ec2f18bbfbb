// The editor of zones and masks. Edits stay in a draft until they are saved.
import { byId, element, fill, place } from "./dom.js";
import { describePresence } from "./status.js";

const smallestSide = 0.02;
const arrowSteps = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
const kinds = ["zones", "masks"];
const addButtons = { zones: byId("add-zone"), masks: byId("add-mask") };
const stage = byId("stage");

let saved = { zones: [], masks: [] };
let draft = structuredClone(saved);
let presences = [];
let drawing = null; // the kind that the next drag adds
let dragging = false;
let views = []; // the nodes of each area in the draft

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const round = (value) => Math.round(value * 1000) / 1000;

export function showAreas({ settings, presence }) {
  const untouched = kinds.filter((kind) => same(draft[kind], saved[kind]));
  saved = { zones: settings.zones ?? [], masks: settings.masks ?? [] };
  presences = presence;
  const outdated = untouched.filter((kind) => !same(draft[kind], saved[kind]));
  for (const kind of outdated) draft[kind] = structuredClone(saved[kind]);
  if (outdated.length) rebuild();
  else refresh();
}

// Only a kind that was edited is sent, so that the other still follows the file.
export function editedAreas() {
  return Object.fromEntries(kinds.filter((kind) => !same(draft[kind], saved[kind])).map((kind) => [kind, draft[kind]]));
}

// The saved areas as they lie once the picture has turned a quarter clockwise.
export function turnedAreas() {
  const turn = (area) => ({ ...area, x: Math.max(0, round(1 - area.y - area.h)), y: area.x, w: area.h, h: area.w });
  return Object.fromEntries(kinds.filter((kind) => saved[kind].length).map((kind) => [kind, saved[kind].map(turn)]));
}

export function discardEdits() {
  draft = structuredClone(saved);
  drawing = null;
  rebuild();
}

function rebuild() {
  views = kinds.flatMap((kind) => draft[kind].map((area, index) => newView(kind, area, index)));
  byId("areas").replaceChildren(...views.map((view) => view.box));
  byId("area-list").replaceChildren(...views.map((view) => view.item));
  refresh();
}

function refresh() {
  for (const { area, label, box, tag, state } of views) {
    place(box, area);
    fill(tag, label());
    if (area.name === undefined) continue;
    const presence = presences.find(({ zone }) => zone === area.name);
    box.classList.toggle("occupied", Boolean(presence?.present));
    state.classList.toggle("on", Boolean(presence?.present));
    fill(state, presence ? describePresence(presence) : "Not saved");
  }
  const edited = !same(draft, saved);
  byId("unsaved").hidden = !edited;
  byId("rotate").disabled = edited;
  stage.classList.toggle("drawing", drawing !== null);
  for (const kind of kinds) addButtons[kind].setAttribute("aria-pressed", drawing === kind);
  fill(byId("hint"), hint());
}

function hint() {
  if (drawing) return "Drag across the picture to draw it.";
  if (views.length) return "Drag a label to move its area, or a corner to resize it.";
  return "A zone has a presence of its own. Faces inside a mask are ignored.";
}

function newView(kind, area, index) {
  const style = kind === "zones" ? "zone" : "mask";
  const label = () => area.name ?? `mask ${index + 1}`;
  const tag = handle("tag", area, (from, dx, dy) => ({
    x: round(clamp(from.x + dx, 0, 1 - from.w)), y: round(clamp(from.y + dy, 0, 1 - from.h)),
  }));
  const corner = handle("corner", area, (from, dx, dy) => ({
    w: round(clamp(from.w + dx, smallestSide, 1 - from.x)), h: round(clamp(from.h + dy, smallestSide, 1 - from.y)),
  }));
  corner.ariaLabel = `Resize ${label()}`;
  const state = element("span", { className: "state" });
  const remove = () => {
    draft[kind].splice(index, 1);
    rebuild();
  };
  return {
    area, label, tag, state,
    box: element("div", { className: `area ${style}` }, tag, corner),
    item: element("li", { className: style },
      element("span", { className: "dot" }),
      element("span", { className: "what" }, kind === "zones" ? nameField(area) : label()),
      state,
      element("button", { onclick: remove }, "Remove")),
  };
}

function nameField(zone) {
  const field = element("input", { type: "text", value: zone.name, ariaLabel: "Zone name", autocapitalize: "none", spellcheck: false });
  field.oninput = () => {
    zone.name = field.value.trim();
    refresh();
  };
  return field;
}

// A button that changes an area when it is dragged, or by the arrow keys.
function handle(className, area, change) {
  const apply = (from, dx, dy) => {
    Object.assign(area, change(from, dx, dy));
    refresh();
  };
  return element("button", {
    className,
    onpointerdown(event) {
      const from = { ...area };
      drag(event, (start, now) => apply(from, now.x - start.x, now.y - start.y));
    },
    onkeydown(event) {
      if (!(event.key in arrowSteps)) return;
      event.preventDefault();
      apply(area, ...arrowSteps[event.key]);
    },
  });
}

function drag(down, moved, ended = () => {}) {
  if (dragging || down.button !== 0) return;
  dragging = true;
  const target = down.currentTarget;
  const start = pointOnStage(down);
  target.setPointerCapture(down.pointerId);
  target.onpointermove = (event) => event.pointerId === down.pointerId && moved(start, pointOnStage(event));
  // The document hears of the end even if the target has been replaced meanwhile.
  document.onlostpointercapture = (event) => {
    if (event.pointerId !== down.pointerId) return;
    target.onpointermove = document.onlostpointercapture = null;
    dragging = false;
    ended();
  };
}

function pointOnStage({ clientX, clientY }) {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return { x: round(clamp((clientX - left) / width, 0, 1)), y: round(clamp((clientY - top) / height, 0, 1)) };
}

function add(kind, rectangle) {
  let number = 1;
  while (draft.zones.some(({ name }) => name === `zone${number}`)) number++;
  const area = kind === "zones" ? { name: `zone${number}`, ...rectangle } : rectangle;
  draft[kind].push(area);
  rebuild();
  return area;
}

stage.onpointerdown = (event) => {
  const kind = drawing;
  if (!kind) return;
  let area = null;
  drag(event, (start, now) => {
    const rectangle = {
      x: Math.min(start.x, now.x), y: Math.min(start.y, now.y),
      w: round(Math.abs(now.x - start.x)), h: round(Math.abs(now.y - start.y)),
    };
    if (Math.min(rectangle.w, rectangle.h) < smallestSide) return;
    area = Object.assign(area ?? add(kind, rectangle), rectangle);
    refresh();
  }, () => {
    if (area) drawing = null;
    refresh();
  });
};

for (const kind of kinds) {
  addButtons[kind].onclick = (event) => {
    const byKeyboard = event.detail === 0;
    drawing = byKeyboard || drawing === kind ? null : kind;
    if (byKeyboard) add(kind, { x: 0.35, y: 0.35, w: 0.3, h: 0.3 });
    refresh();
  };
}

addEventListener("beforeunload", (event) => {
  if (!same(draft, saved)) event.preventDefault();
});
