// Each item adds to an element of its own, so an item that runs twice or never shows.
#define PLACE ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0))
#define MIX(sum, value) sum = sum * 1000003u + (uint)(value)
