package coerce

const (
	maxProblems         = 100
	maxProblemsPerGroup = 12
	groupLimitThreshold = 40 // up to this count all problems are listed, regardless of group
)

// A problemReport collects problems within the limits that Error documents.
type problemReport struct {
	problems []Problem
	unlisted int
	total    int
	groups   map[problemGroup]*problemCounter
	listed   map[Problem]bool

	widensWrite bool

	// explained keeps branching schemas from explaining one value repeatedly.
	explained map[memoKey]bool
}

// A problemGroup identifies the same problem across the items of an array.
type problemGroup struct {
	schema *compiledSchema
	detail string
}

type problemCounter struct{ count, lastIndex int }

// recordProblem records a problem at path. It calls describe only if the problem will be listed.
func (r *problemReport) recordProblem(path valuePath, group problemGroup, describe func() Problem) {
	r.total++
	if r.groups == nil {
		r.groups, r.listed = map[problemGroup]*problemCounter{}, map[Problem]bool{}
	}
	counter := r.groups[group]
	switch {
	case counter != nil && (counter.count >= maxProblemsPerGroup && len(r.problems) >= groupLimitThreshold || len(r.problems) == maxProblems):
		r.problems[counter.lastIndex].More++
		return
	case len(r.problems) == maxProblems:
		r.unlisted++
		return
	}
	p := describe()
	if p.Path = string(path.truncateMiddle()); r.listed[p] {
		return // two schemas for one value produced the same problem
	}
	if counter == nil {
		counter = &problemCounter{}
		r.groups[group] = counter
	}
	counter.count, counter.lastIndex = counter.count+1, len(r.problems)
	r.problems, r.listed[p] = append(r.problems, p), true
}

func (r *problemReport) toError() error {
	if len(r.problems) == 0 {
		return nil
	}
	return &Error{Problems: r.problems, Unlisted: r.unlisted, WidensWrite: r.widensWrite}
}
