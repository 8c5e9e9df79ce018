from bench.harness.session import Session


def run(session: Session) -> None:
    raise NotImplementedError
