import { byId, element, fill } from "./dom.js";

const blindness = {
  privacy: "Privacy on", offline: "Camera offline", dark: "Too dark to see",
  washed_out: "Too bright to see", frozen: "Picture frozen",
};
const endings = { camera: "camera lost", privacy: "privacy on", static: "not moving", shutdown: "shut down" };

export function showStatus(report) {
  document.body.classList.remove("unreachable");
  document.title = `${report.device} · Snowface`;
  fill(byId("device"), report.device);
  fill(byId("version"), `Snowface ${report.version} ·`);
  fill(byId("problems"), ...(report.problems ?? []).map(problem));
  const room = report.presence[0];
  if (report.blind) showPill(blindness[report.blind], "fault");
  else showPill(describePresence(room), room.present ? "on" : "");

  fill(byId("parts"), cameraRow(report), brokerRow(report.broker), ...pinRows(report.pins ?? []));
  fill(byId("totals"), `${report.totals.visits} in all, ${duration(report.totals.dwell_s)}`);
  fill(byId("visits"), ...(report.visits.length ? report.visits.map(visitRow) : [row("", "None since the start")]));
}

export function showUnreachable(reason) {
  document.body.classList.add("unreachable");
  showPill("Not connected", "fault");
  fill(byId("problems"), problem(reason));
}

export function describePresence({ seeing, present, count }) {
  if (!seeing) return "Cannot see";
  if (count > 0) return count === 1 ? "1 person" : `${count} people`;
  return present ? "Presence held" : "Nobody";
}

function showPill(text, tone) {
  byId("presence").className = `pill ${tone}`;
  fill(byId("presence"), text);
}

const problem = (text) => element("p", { className: "problem" }, text);

function row(tone, name, detail = "", state = "") {
  return element("li", { className: tone },
    element("span", { className: "dot" }),
    element("span", { className: "what" }, name, element("span", { className: "quiet" }, detail)),
    element("span", { className: "state" }, state));
}

function cameraRow({ camera, blind }) {
  if (blind) return row("fault", "Camera", camera.problem || camera.source, blindness[blind]);
  return row("on", "Camera", camera.source, camera.fps ? `${Number(camera.fps.toPrecision(2))} fps` : "Watching");
}

function brokerRow({ url, connected, problem }) {
  if (!url) return row("", "Broker", "", "Not set up");
  if (connected) return row("on", "Broker", url, "Connected");
  return row("fault", "Broker", problem || url, "Not connected");
}

function pinRows(pins) {
  if (!pins.length) return [row("", "Pins", "", "Not set up")];
  return pins.map(({ name, follows, active, problem }) =>
    problem ? row("fault", name, problem, "Failed") : row(active ? "on" : "", name, follows, active ? "Active" : "Inactive"));
}

function visitRow(event) {
  const name = `#${event.track}`;
  const time = new Date(event.time);
  const today = time.toDateString() === new Date().toDateString();
  const when = today ? time.toLocaleTimeString() : time.toLocaleString();
  if (event.event_type === "arrived") return row("on", `${name} arrived ${when}`, "", "Here");
  return row("", `${name} left ${when}`, endings[event.reason], duration(event.duration_s));
}

function duration(seconds) {
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
