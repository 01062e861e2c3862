"""What an owner sees of maintenance."""

from flask import Blueprint

from models.maintenance import daily_backups

bp = Blueprint("maintenance", __name__)
bp.add_app_template_global(daily_backups.standing, "backup_standing")
