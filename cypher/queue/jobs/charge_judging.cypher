UNWIND $jobs AS job
MATCH (j:EdgeproofJob {id: job.id}) SET j.seconds = j.seconds + job.seconds, j.rejudged = coalesce(j.rejudged, 0) + job.rejudged
