-- Clears a snapshot's scores of some corpora, before they are stored again.
DELETE FROM scores WHERE name = $name AND version = $version AND list_contains($corpora, corpus)
