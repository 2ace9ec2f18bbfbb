import { Refusal, repeat, request } from "./api.js";
import { discardEdits, editedAreas, showAreas, turnedAreas } from "./areas.js";
import { byId, fill, showText } from "./dom.js";
import { clearPicture, showNextPicture } from "./picture.js";
import { showStatus, showUnreachable } from "./status.js";

const statusEveryMs = 400;
const slider = byId("sensitivity");

let latest = null; // the last report
let sliding = false;
let changes = 0; // tells a report from before a change, which would undo it on screen
let saving = Promise.resolve();

const explain = (error) => (error instanceof Refusal ? error.message : "The daemon does not answer.");
const sliderThreshold = () => (100 - slider.valueAsNumber) / 100;
const showThreshold = (threshold) => fill(byId("threshold"), `threshold ${threshold.toFixed(2)}`);

function showNoPicture() {
  clearPicture(latest?.camera.privacy ? "Privacy is on: the camera is shut." : "No picture from the camera.");
}

function show(report) {
  latest = report;
  showStatus(report);
  showAreas(report);
  if (report.camera.privacy) showNoPicture();
  if (!sliding) {
    slider.value = Math.round(100 - 100 * report.settings.threshold);
    showThreshold(report.settings.threshold);
  }
}

// Changes go one at a time, and each is worked out when its turn comes.
function save(makeChange) {
  saving = saving.then(async () => {
    try {
      const response = await request("settings", { method: "PATCH", body: JSON.stringify(makeChange()) });
      const report = await response.json();
      changes++;
      show(report);
      showText(byId("refusal"), "");
    } catch (error) {
      showText(byId("refusal"), `Not saved: ${explain(error)}`);
    }
  });
  return saving;
}

slider.oninput = () => {
  sliding = true;
  showThreshold(sliderThreshold());
};
slider.onchange = async () => {
  const threshold = sliderThreshold();
  await save(() => ({ threshold }));
  if (threshold === sliderThreshold()) sliding = false;
};
slider.onblur = () => (sliding = false);

byId("rotate").onclick = () => save(() => {
  const { rotation, mirror } = latest.settings;
  // The mirror comes after the rotation, and reverses the way it seems to turn.
  return { rotation: (rotation + (mirror ? 270 : 90)) % 360, ...turnedAreas() };
});
byId("save").onclick = () => save(editedAreas);
byId("discard").onclick = () => {
  discardEdits();
  showText(byId("refusal"), "");
};

repeat(statusEveryMs, async () => {
  const before = changes;
  const report = await (await request("status")).json();
  if (changes === before) show(report);
}, (error) => showUnreachable(explain(error)));

repeat(0, showNextPicture, showNoPicture);
