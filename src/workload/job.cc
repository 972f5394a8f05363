#include "workload/job.h"

namespace lanner {

// Each name is a function, defined in the file of that name, that returns its model.
#define LANNER_JOBS \
    synthetic(), trace(), allreduce(), halo3d(), fft(), multigrid(), conjugate_gradient(), video()

JobModel LANNER_JOBS;

const std::vector<JobModel>& job_models() {
    static const std::vector<JobModel> models = {LANNER_JOBS};
    return models;
}

}  // namespace lanner
