import { request } from "./api.js";
import { byId, element, place, showText } from "./dom.js";

const canvas = byId("picture");
const context = canvas.getContext("2d");

export async function showNextPicture() {
  const response = await request("picture.jpg");
  const frame = JSON.parse(response.headers.get("Snowface-Frame"));
  const bitmap = await createImageBitmap(await response.blob());
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    byId("stage").style.setProperty("--aspect", bitmap.width / bitmap.height);
  }
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  byId("faces").replaceChildren(...(frame.tracks ?? []).map((track) => faceBox(track, frame)));
  showText(byId("notice"), "");
}

// An old picture must never pass for a live one.
export function clearPicture(reason) {
  context.clearRect(0, 0, canvas.width, canvas.height);
  byId("faces").replaceChildren();
  showText(byId("notice"), reason);
}

function faceBox(track, { width, height }) {
  const label = element("span", {}, `#${track.track} · ${track.score.toFixed(2)} · ${track.w} px`);
  const box = element("div", { className: track.visible ? "face" : "face unseen" }, label);
  place(box, { x: track.x / width, y: track.y / height, w: track.w / width, h: track.h / height });
  return box;
}
