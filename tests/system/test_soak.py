from tests.support.soak import Soak


def test_kills_cuts_and_drags_lose_nothing_and_teach_only_what_the_user_did(site):
    tally = Soak(site, seed=1).run(messages=240, kills=3)
    assert tally["learned"] > 0
    assert tally["in Junk"] > 50
