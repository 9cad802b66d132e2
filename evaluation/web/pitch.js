// Draws replays on a canvas, in metres. The server's y axis and angles run as the canvas's do.
"use strict";

const PITCH = {
  halfLengthM: 52.5,
  halfWidthM: 34,
  cycleMs: 100,
  marginM: 3.5,
  // Each canvas's latest request, so that a newer one ends an animation under way.
  requests: new WeakMap(),

  // Paint the pitch so that `box` fills the canvas. `dot` is a 400th of its width, in metres.
  paint(canvas, [left, top, right, bottom]) {
    const scale = Math.min(canvas.width / (right - left), canvas.height / (bottom - top));
    const pen = canvas.getContext("2d");
    const dot = canvas.width / 400 / scale;
    const { halfLengthM: x, halfWidthM: y } = this;
    pen.resetTransform();
    pen.fillStyle = "#27693f";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(scale, scale);
    pen.translate(-(left + right) / 2, -(top + bottom) / 2);
    for (let stripe = 0; stripe < 20; stripe++) {
      pen.fillStyle = stripe % 2 ? "#2f7d4b" : "#338551";
      pen.fillRect(-x + (stripe * x) / 10, -y, x / 10, 2 * y);
    }
    pen.strokeStyle = pen.fillStyle = "#b9d9c4";
    pen.lineWidth = dot;
    pen.lineJoin = "round";
    pen.strokeRect(-x, -y, x, 2 * y);
    pen.strokeRect(0, -y, x, 2 * y);
    pen.stroke(this.circle(0, 0, 9.15));
    for (const side of [-1, 1]) {
      // The penalty area, the goal area and the goal.
      for (const [depth, width] of [[16.5, 40.32], [5.5, 18.32], [-2, 14.02]]) {
        pen.strokeRect(side * x, -width / 2, -side * depth, width);
      }
      const facing = side > 0 ? Math.PI : 0;
      const half = Math.acos(5.5 / 9.15);
      pen.stroke(this.circle(side * (x - 11), 0, 9.15, facing - half, facing + half));
    }
    return { pen, dot };
  },

  circle(x, y, radius, from = 0, to = 2 * Math.PI) {
    const path = new Path2D();
    path.arc(x, y, radius, from, to);
    return path;
  },

  around(xs, ys) {
    const m = this.marginM;
    return [Math.min(...xs) - m, Math.min(...ys) - m, Math.max(...xs) + m, Math.max(...ys) + m];
  },

  // A frame is the ball's x and y, then the defender's x, y and heading. `cycle` may be fractional.
  paintMoment(canvas, { frames, success }, reachM, cycle) {
    const box = this.around(frames.flatMap((f) => [f[0], f[2]]), frames.flatMap((f) => [f[1], f[3]]));
    const { pen, dot } = this.paint(canvas, box);
    const past = frames.slice(0, Math.floor(cycle) + 1);
    const [from, to] = [past.at(-1), frames[Math.ceil(cycle)]];
    const [ballX, ballY, x, y] = from.map((value, i) => value + (to[i] - value) * (cycle % 1));
    const heading = (to[4] * Math.PI) / 180;
    const ended = past.length === frames.length;

    pen.fillStyle = "#ffffffa0";
    for (const frame of past) pen.fill(this.circle(frame[0], frame[1], 1.6 * dot));
    pen.fillStyle = !ended ? "#ffffff28" : success ? "#8dffb480" : "#ff5a4aa0";
    pen.fill(this.circle(x, y, reachM));
    pen.strokeStyle = pen.fillStyle = "#ffd43b";
    pen.stroke(this.circle(x, y, reachM));
    pen.fill(this.circle(x, y, Math.max(0.3, 4.5 * dot)));
    pen.lineWidth = 2 * dot;
    pen.beginPath();
    for (const frame of past) pen.lineTo(frame[2], frame[3]);
    pen.lineTo(x, y);
    pen.lineTo(x + reachM * Math.cos(heading), y + reachM * Math.sin(heading));
    pen.stroke();
    pen.fillStyle = "#fff";
    pen.strokeStyle = "#1c2530";
    pen.stroke(this.circle(ballX, ballY, 3.5 * dot));
    pen.fill(this.circle(ballX, ballY, 3.5 * dot));
  },
};

function drawPitch(canvas) {
  const { halfLengthM: x, halfWidthM: y } = PITCH;
  PITCH.requests.delete(canvas);
  PITCH.paint(canvas, PITCH.around([-x, x], [-y, y]));
}

// Resolves at the replay's end, or as soon as something else is drawn on the same canvas.
async function playReplay(canvas, replay, reachM) {
  const request = Symbol();
  PITCH.requests.set(canvas, request);
  const last = replay.frames.length - 1;
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const startedMs = performance.now();
  while (PITCH.requests.get(canvas) === request) {
    const cycle = Math.min((performance.now() - startedMs) / PITCH.cycleMs, last);
    PITCH.paintMoment(canvas, replay, reachM, still ? last : cycle);
    if (cycle === last) return;
    await new Promise(requestAnimationFrame);
  }
}
