-- The confusion matrix. One row for each pair of a true label and a verdict, as class numbers.
SELECT truth, verdict, count(*) AS tweets FROM judged GROUP BY ALL
