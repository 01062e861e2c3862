"""`buygate user`, `token`, `device` and `project`."""

import sys
import uuid

import click

from blueprints import cli
from models.access import credentials, projects, users
from models.access.actors import Actor, Role, command_line
from models.errors import NotFound

ROLES = click.Choice([role.value for role in Role], case_sensitive=False)

password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _key() -> str:
    return str(uuid.uuid4())


@click.group()
def user() -> None:
    """Manage people."""


@user.command("add")
@click.argument("name")
@click.option("--role", required=True, type=ROLES, help="Their role in the project.")
@password_option
@cli.project_option
def add_user(name: str, role: str, password_stdin: bool, project: str) -> None:
    """Create an account."""
    name = users.add(cli.deployer(project), _key(), name, _password(password_stdin), Role(role))
    click.echo(f"Added {name} as {role}.")


@user.command()
@click.argument("name")
@password_option
@cli.project_option
def passwd(name: str, password_stdin: bool, project: str) -> None:
    """Set a password, and end the user's sessions and tokens."""
    users.reset_password(cli.deployer(project), name, _password(password_stdin))
    click.echo(f"Changed the password of {name}.")


@user.command()
@click.argument("name")
@click.argument("role", type=ROLES)
@cli.project_option
def role(name: str, role: str, project: str) -> None:
    """Give an existing account a role in a project."""
    users.set_role(cli.deployer(project), name, Role(role))
    click.echo(f"{name} is now {role}.")
    if others := [slug for slug in projects.of_user(name) if slug != project]:
        click.echo(f"This account is also in: {', '.join(others)}. Be sure that it is one person.")


@user.command()
@click.argument("name")
@cli.project_option
def disable(name: str, project: str) -> None:
    """Shut an account out of every project."""
    users.set_disabled(cli.deployer(project), name, True)
    click.echo(f"Disabled {name}.")


@user.command()
@click.argument("name")
@cli.project_option
def enable(name: str, project: str) -> None:
    """Let a disabled account sign in again."""
    users.set_disabled(cli.deployer(project), name, False)
    click.echo(f"Enabled {name}.")


@user.command("list")
@cli.project_option
def list_users(project: str) -> None:
    """List a project's people."""
    cli.print_table(
        ("NAME", "ROLE", "STATE"),
        (
            (
                each.name,
                each.role or "-",
                "active" if each.role and not each.disabled else "disabled",
            )
            for each in users.members(cli.deployer(project).project_id)
        ),
    )


@click.group()
def token() -> None:
    """Manage users' API tokens."""


@token.command("create")
@click.argument("username", metavar="USER")
@click.option("--name", default="command line", show_default=True, help="What it is for.")
@click.option("--days", default=str(credentials.TOKEN_DAYS), show_default=True, help="Its life.")
@cli.project_option
def create_token(username: str, name: str, days: str, project: str) -> None:
    """Print a new token. It is not shown again."""
    actor = cli.deployer(project, username)
    click.echo(credentials.create_token(actor, _key(), {"name": name, "days": days}))


@token.command("revoke")
@click.argument("token_id", metavar="ID")
def revoke_token(token_id: str) -> None:
    """Revoke a token, by the id that `list` shows."""
    cli.deployer()
    for owner, each in credentials.every_token():
        if str(each.id) == token_id:
            credentials.revoke_own(
                command_line(projects.of_user(owner.name)[0], owner.name), each.id
            )
            click.echo(f"Revoked token {token_id} of {owner.name}.")
            return
    raise NotFound("no_such_token", name=token_id)


@token.command("list")
def list_tokens() -> None:
    """List the tokens that still work."""
    cli.deployer()
    cli.print_table(
        ("ID", "USER", "NAME", "EXPIRES", "LAST USED"),
        (
            (each.id, owner.name, each.name, cli.when(each.expires_at), cli.when(each.last_used_at))
            for owner, each in credentials.every_token()
        ),
    )


@click.group()
def device() -> None:
    """Manage the devices that buy."""


@device.command("add")
@click.argument("name")
@cli.project_option
def add_device(name: str, project: str) -> None:
    """Print a new device's token. It is not shown again."""
    click.echo(credentials.add_device(cli.deployer(project), _key(), name))


@device.command("revoke")
@click.argument("name")
@cli.project_option
def revoke_device(name: str, project: str) -> None:
    """Revoke a device."""
    actor = cli.deployer(project)
    credentials.revoke_device(actor, _device_id(actor, name))
    click.echo(f"Revoked {name}.")


@device.command("replace-token")
@click.argument("name")
@cli.project_option
def replace_device_token(name: str, project: str) -> None:
    """Print a new token for a device, which keeps its tasks. The old token stops working."""
    actor = cli.deployer(project)
    click.echo(credentials.replace_device_token(actor, _key(), _device_id(actor, name)))


def _device_id(actor: Actor, name: str) -> int:
    for each in credentials.devices(actor):
        if each.name == name:
            return each.id
    raise NotFound("no_such_device", name=name)


@device.command("list")
@cli.project_option
def list_devices(project: str) -> None:
    """List a project's devices."""
    cli.print_table(
        ("NAME", "ADDED", "LAST SEEN"),
        (
            (each.name, cli.when(each.created_at), cli.when(each.last_used_at))
            for each in credentials.devices(cli.deployer(project))
        ),
    )


@click.group()
def project() -> None:
    """Manage projects. Each is a shop."""


@project.command("add")
@click.argument("slug", metavar="ID")
def add_project(slug: str) -> None:
    """Create a project."""
    projects.add(cli.deployer(), slug)
    click.echo(
        f"Added {slug}. Give it an owner: buygate user add NAME --role owner --project {slug}"
    )


@project.command("list")
def list_projects() -> None:
    """List the projects."""
    cli.deployer()
    for each in projects.every():
        click.echo(each.slug)
