// Closes every open issue of a Gitea repository that has the label "stale":
//
//   export GATEWAY_AUTH_AUTHORIZATIONHEADERTOKEN="token YOUR_ACCESS_TOKEN"
//   gateway run --spec http://localhost:3000 examples/scripts/close-stale-issues.ts

interface Issue {
  number: number;
}

const repository = { owner: "ann", repo: "shop" };
const issues: Issue[] = await paginate("issueListIssues", { ...repository, labels: "stale", state: "open" });
await Promise.all(issues.map((issue) => api.issueEditIssue({ ...repository, index: issue.number, state: "closed" })));
return issues.length;
