// The settings cannot be saved until the webhook has been read, or saving would erase it.
import { call } from "./api.js";
import { capital, toast } from "./dom.js";

const form = document.getElementById("settings");
if (form) {
  call("GET", form.dataset.fill).then(({ webhook }) => {
    form.elements.webhook.value ||= webhook;
    form.querySelector("button.primary").disabled = false;
  }, (error) => toast(capital(error.message), true));
}
