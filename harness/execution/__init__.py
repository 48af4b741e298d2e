"""From a plan to stored decisions. `runner` takes a run through these steps:

plan        which engines meet which positions, and what a learner learns from
loading     each engine is loaded in a worker, and described as an `Entrant`
enrolling   each is entered in the store, and refused if it has changed since its stored results
scheduling  the missing decisions become jobs
asking      `workers` put the boards to the engines, and later time them; `verdict` judges answers
recording   what comes back is stored, with the user's files that it rests on

`session` asks one engine board by board, for the commands that store nothing.
"""
