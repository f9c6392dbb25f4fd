#include "shared/plan/stored/job_order.hpp"

#include "shared/format/encodable.hpp"
#include "shared/plan/stored/plan_fields.hpp"

namespace stint {

STINT_MESSAGE_KEYS(Footprint, bytes, tile_rows, transposed, copies_snapshot)
STINT_MESSAGE_KEYS(JobTuning, footprint, most_batch, most_tile_rows, backwards)
STINT_MESSAGE_KEYS(JobOrder, folder, plan, tuning, replaced, next_change)
STINT_MESSAGE_KEYS(RowSupply, rows, ripe, ended)
STINT_MESSAGE_KEYS(JobNews, supply, change_waits)

STINT_ENCODABLE(JobOrder)
STINT_ENCODABLE(JobNews)

}  // namespace stint
