"""Records the calls of a method."""


def calls(monkeypatch, owner, name):
    made, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: made.append(a) or method(*a, **k))
    return made
