// The explorer as a page of its own, over a WebSocket.
import { mount } from "./explorer.js";

const socket = new WebSocket(`ws://${location.host}/socket`);
const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
const explorer = mount(document.getElementById("explorer"), {
  send: (text) => opened.then(() => socket.send(text)),
  fillsWindow: true,
});
socket.addEventListener("message", (event) => explorer.receive(event.data));
socket.addEventListener("close", () => explorer.lose());
