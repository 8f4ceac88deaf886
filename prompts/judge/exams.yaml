# The exam that a model sits for each question: cases that a careful reader gets right, half of them "yes".
# The cases were written and labelled by a model.
conflict:
  "yes":
    - {first: Backups run every night at 02:00., second: "Backups run only once a week, on Sunday."}
    - {first: The default page size is 50., second: The default page size is 200.}
    - {first: Priya does not eat meat., second: Priya orders a steak for lunch every day.}
    - {first: The move to Postgres has not started yet., second: The move to Postgres was finished last month.}
    - {first: Never push to the release branch., second: Push hotfixes straight to the release branch.}
  "no":
    - {first: Backups run every night at 02:00., second: Backups are kept for 30 days.}
    - {first: The staging server listens on port 8080., second: The production server listens on port 443.}
    - {first: Priya does not eat meat., second: Priya is a vegetarian.}
    - {first: Tomas lived in Lyon until 2019., second: Tomas now lives in Oslo.}
    - {first: Never push to the release branch., second: Push feature branches as often as you like.}
still_holds:
  "yes":
    - statement: "`fetch_page` retries three times."
      change: "-def fetch_page(url, retries=3):\n+def fetch_page(url, retries=8):"
    - statement: "`findUser` returns null when there is no such user."
      change: " function findUser(id) {\n-  return users[id] ?? null;\n+  if (!users[id]) throw new NotFound(id);\n+  return users[id];"
    - statement: Run `make lint` before each commit.
      change: "Makefile: the target was removed\n-lint:\n-\tgolint ./..."
    - statement: "`save_session` writes sessions to Redis."
      change: " def save_session(session):\n-    redis.set(session.id, session.data)\n+    postgres.insert('sessions', session)"
    - statement: The routes are defined in `app/routes.rb`.
      change: app/routes.rb was renamed to config/routing.rb
  "no":
    - statement: "`fetch_page` retries three times."
      change: " def fetch_page(url, retries=3):\n+    log.debug('fetching %s', url)"
    - statement: "`findUser` returns null when there is no such user."
      change: "-function findUser(id) {\n-  return users[id] ?? null;\n+function findUser(userId) {\n+  return users[userId] ?? null;"
    - statement: Run `make lint` before each commit.
      change: " lint:\n \tgolint ./...\n+\tgo vet ./..."
    - statement: "`save_session` writes sessions to Redis."
      change: " def save_session(session):\n-    redis.set(session.id, session.data)\n+    redis.set(session.id, session.data, ex=3600)"
    - statement: The routes are defined in `app/routes.rb`.
      change: "app/routes.rb\n get '/users'\n+get '/health'"
rejected:
  "yes":
    - thread: "A: Could this be a hash map?\nB: The output has to keep insertion order, so a hash map would break it.\nA: Fair enough."
    - thread: "A: Why not cache the token?\nB: Tokens can be revoked at any time, and a cache would let a revoked one through. Leaving it as is."
    - thread: "A: I would use a regex here.\nB: I tried that. It takes exponential time on nested input, so the parser stays."
    - thread: "A: Maybe run the migrations in parallel?\nB: They lock the same table and deadlock. They have to be serial."
    - thread: "A: How about std::format?\nB: We support compilers that lack it, so we cannot use it.\nA: Right, ignore me."
  "no":
    - thread: "A: Could this be a hash map?\nB: Good idea, that is faster. Done."
    - thread: "A: Why not cache the token?\nB: We should. I will do that in a follow-up."
    - thread: "A: nit: missing space after the comma.\nB: Fixed, thanks."
    - thread: "A: What does this flag do?\nB: It turns on verbose logging, because support asked for it.\nA: I see."
    - thread: "A: How about std::format?\nB: No, our compilers lack it.\nA: They all have it now.\nB: You are right. Switched to std::format."
explains_cause:
  "yes":
    - issue: "Uploads over 2 GB fail.\nThe size was held in a signed 32-bit integer, which overflowed. It is 64 bits now."
    - issue: "Reports are a day off.\nDates were parsed in the server's zone. They must always be parsed as UTC."
    - issue: "Workers hang at random.\nTwo locks were taken in opposite orders. The queue lock has to be taken first."
    - issue: "Login loops in Safari.\nSafari drops cookies over 4 KB, and ours held the whole profile. It now holds only an id."
    - issue: "Customers were charged twice.\nThe provider resends a webhook after five seconds, so the handler must be idempotent."
  "no":
    - issue: "Uploads over 2 GB fail.\nSame here.\nFixed in the latest release."
    - issue: "Please add a dark theme, because the white one is hard on the eyes.\nAdded, thanks."
    - issue: "Workers hang at random.\nI cannot reproduce this, and have no idea why it happens. Closing."
    - issue: "Typo in the README: 'recieve'.\nThanks, corrected."
    - issue: "Login loops in Safari. Steps: open the site, sign in, watch it reload.\nClosing as a duplicate."
