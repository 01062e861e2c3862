// Scanning the code was the buyer's answer, so there is nothing left to ask.
document.getElementById("pair").submit();
