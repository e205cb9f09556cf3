"""The built-in names of release 0.1. Never add one: any later name gives way to a user's."""

SYSTEMS = "combat crowding explosions factions healing keyboard motion movement tactics timers"
DEMOS = "asteroids battle duel flocking poison siege skirmish switches tictactoe"
CLASSES = """
    Action Activity Appearance Attack Body Bounds Damage Damaged Dead Died Easing Edge Explode
    FactionMember Fighter Heading Heal Healed Healer Health Join KeyPressed KeyReleased Keys Leave
    Level MouseMoved MousePressed MouseReleased MovementState Neutral Outcome Position Reason
    Refused Shape Splat StateChanged Switches TickLimit Timer TimerFired Tween Velocity Weapon
    asteroids.Bonus asteroids.Delay asteroids.Game asteroids.Missile asteroids.Mode asteroids.Rock
    asteroids.Saucer asteroids.Ship duel.Duel duel.Figure duel.Step flocking.Boid flocking.Urges
    poison.Poisoned poison.Venom tictactoe.Board tictactoe.Place
"""
