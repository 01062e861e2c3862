"""What the .cmd files of the Windows build run. They stay ASCII, which every code page reads."""

import ctypes
import sys

import app

# Not 8000: C-Lodop, which prints many shops' waybills, listens there.
SERVE = ["serve", "--open", "--port", "8462"]


def run(*arguments: str) -> int:
    try:
        app.main(arguments, prog_name="buygate")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def pause(status: int) -> int:
    """A double click's window closes with its program, and would take the message along."""
    ask("Press Enter to close this window. 按回车键关闭此窗口。")
    return status


def ask(question: str) -> str:
    try:
        return input(f"\n{question} ").strip()
    except (EOFError, KeyboardInterrupt):
        return ""


def command(*arguments: str) -> int:
    if arguments:
        return run(*arguments)
    ctypes.windll.kernel32.SetConsoleTitleW("buygate: keep this window open 请勿关闭")
    print("Starting buygate. 正在启动 buygate。", flush=True)
    status = run(*SERVE)
    return status and pause(status)


def restore(backup: str = "") -> int:
    backup = backup or ask("Drag a backup here, and press Enter. 把备份文件拖到这里，再按回车键：")
    print(
        f"\n{backup}\n\nThe shop goes back to how it was in this backup. What came later is lost."
        "\n店铺将回到这份备份时的样子，之后的记录会丢失。"
    )
    if ask("Type yes to go on. 输入 yes 继续：").lower() != "yes":
        print("Nothing was changed. 未做任何更改。")
        return pause(1)
    if status := run("restore", backup.strip('"')):
        print(
            "\nIt was not restored. Is buygate's window closed? 恢复失败。buygate 的窗口关闭了吗？"
        )
    else:
        print("\nRestored. Start buygate again. 已恢复，请重新启动 buygate。")
    return pause(status)


def new_password() -> int:
    run("user", "list")
    if not (name := ask("Whose password? Type the name. 要重设谁的密码？请输入用户名：")):
        return 1
    print("Type the new one twice. It is not shown. 请输入两遍新密码，输入时不会显示。")
    return pause(run("user", "passwd", name))


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    actions = {"buygate": command, "restore": restore, "new-password": new_password}
    sys.exit(actions[sys.argv[1]](*sys.argv[2:]))
