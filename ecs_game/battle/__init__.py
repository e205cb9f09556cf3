"""What the battle's plugins share: who is allied, why an action is refused, how fighters look."""
