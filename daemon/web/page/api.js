const timeoutMs = 10_000;
const retryMs = 1000;

// Leaves out any password in the address bar, which fetch would refuse.
const base = location.origin + location.pathname;

// An answer from the daemon that is not a success.
export class Refusal extends Error {}

export async function request(path, options) {
  const response = await fetch(new URL(path, base), { signal: AbortSignal.timeout(timeoutMs), ...options });
  if (!response.ok) throw new Refusal((await response.text()).trim());
  return response;
}

// Repeats a step while the page is in view: a hidden tab costs the daemon nothing.
export async function repeat(pauseMs, step, failed) {
  for (;;) {
    while (document.hidden) {
      await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    }
    let pause = pauseMs;
    try {
      await step();
    } catch (error) {
      failed(error);
      pause = retryMs;
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
