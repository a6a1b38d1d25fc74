"""Java builds random tables, and writes on between geoberg's jobs. After each job it must read what the job meant."""

from harness import Site
from library import Library
from trial import Trial


def test_every_job_on_a_random_table(site: Site, library: Library, seed: int) -> None:
    trial = Trial(site, library, seed)
    jobs = [
        trial.ingest,
        trial.upsert,
        trial.compact,
        trial.compact_everything,
        trial.audit,
        trial.export,
        trial.describe,
        trial.set_property,
        trial.add_column,
        trial.repartition,
        trial.expire,
    ]
    trial.dice.shuffle(jobs)
    try:
        for i, job in enumerate([*jobs, trial.expire]):
            if i % 4 == 0:
                trial.let_java_write(8 if i else 20)
            job()
        trial.let_java_write(3)
    except Exception as failure:
        failure.add_note("\n".join([f"Repeat it with --seed {seed} --tables 1. The steps were:", *trial.recipe]))
        raise
