from classifier.examples import Example
from classifier.features import extract
from classifier.lessons import study
from classifier.wording import wording
from tests.support import letters


def quietly(*progress):
    pass


def features_of(mail):
    return extract(mail, wording(mail)).ids


def examples(each=60):
    return [
        Example(write(seed), write is letters.spam) for write in (letters.ham, letters.spam) for seed in range(each)
    ]


def train_on(examples, encoder=None):
    from classifier.training import train

    return train(study(examples, quietly, encoder), quietly, encoder)
