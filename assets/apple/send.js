// Sends the window that compose.js filled. True from Mail means only that it has queued the message.

operations.send = () => {
  const composer = script.ownComposer();
  // Whatever happens next, this window is never sent again, nor closed under a send that is still going on.
  script.composer = null;
  return composer.send();
};
