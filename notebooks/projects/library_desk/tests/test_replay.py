"""The app on its recording of a real model."""

from library_desk.demo import DOCUMENTS


def test_every_question_on_offer_is_answered_and_the_real_data_is_left_alone(replay):
    answered = 0
    for name in DOCUMENTS:
        user, talk = replay.visitor(name=name), None
        for question in user.shelf()["examples"]:
            talk = user.ask(question, talk)["conversation"]
            answered += 1
    assert answered == 16 and list(replay.saved.iterdir()) == []


def test_what_was_not_recorded_is_refused(replay):
    ann = replay.visitor(name="ann")
    assert "not recorded" in ann.post_question("Is it raining?").json()["error"]
    assert ann.put("lease.md", "The rent is 1.").status_code == 409
    assert ann.send("DELETE", "documents", params={"name": "lease.md"}).status_code == 409
