"""The Clangs that `scripts/test` installs, and a stand-in that lets a Windows program reach one."""

import contextlib
import subprocess
import threading
import time
from pathlib import Path

from drivers import BUILD
from wine import compile_for_windows

CLANGS = {
    "oldest": Path("/usr/bin/clang-13"),
    "usual": Path("/usr/bin/clang-16"),
    "newest": BUILD / "drivers/newest-clang/bin/clang",
}

# Wine cannot wait for a Linux program. So this leaves its folder and arguments in a file, and waits for the answer.
STAND_IN = r"""#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
int main(int count, char** words) {
  char folder[1024];
  GetCurrentDirectoryA(sizeof folder, folder);
  SetCurrentDirectoryA(getenv("HANDOVER"));
  FILE* request = fopen("asking", "wb");
  for (int i = 0; i < count; ++i) fprintf(request, "%s\n", i == 0 ? folder : words[i]);
  fclose(request);
  rename("asking", "request");
  FILE* answer = 0;
  while (!(answer = fopen("answer", "rb"))) Sleep(5);
  const int status = fgetc(answer);
  _setmode(1, _O_BINARY);
  for (int byte = 0; (byte = fgetc(answer)) != EOF;) putchar(byte);
  fclose(answer);
  remove("answer");
  return status;
}"""


@contextlib.contextmanager
def clang_for_wine(folder, prefix):
    """Gives the variables with which a program under Wine finds the stand-in on its PATH."""
    folder.mkdir()
    compile_for_windows(STAND_IN, folder / "clang.exe")
    is_over = threading.Event()

    def on_linux(word):
        return f"{prefix}/dosdevices/{word[:2].lower()}{word[2:]}".replace("\\", "/") if word[1:2] == ":" else word

    def serve():
        while not is_over.is_set():
            time.sleep(0.005)
            if (request := folder / "request").exists():
                cwd, *arguments = map(on_linux, request.read_text().splitlines())
                request.unlink()
                clang = subprocess.run([CLANGS["usual"], *arguments], cwd=cwd, stdout=subprocess.PIPE)
                (folder / "answering").write_bytes(bytes([clang.returncode]) + clang.stdout)
                (folder / "answering").rename(folder / "answer")

    server = threading.Thread(target=serve)
    server.start()
    try:
        yield {"STINT_CLANG": "", "WINEPATH": f"Z:{folder}", "HANDOVER": f"Z:{folder}"}
    finally:
        is_over.set()
        server.join()
