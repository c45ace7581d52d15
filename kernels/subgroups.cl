/* Which items share a sub-group is the driver's choice, so each also says where it stood. */

#define FIELDS 6

kernel void subgroups_reduce(global const uint *values, global uint *records)
{
    uint value = values[get_global_id(0)];
    global uint *record = records + get_global_id(0) * FIELDS;
    record[0] = get_sub_group_id();
    record[1] = get_sub_group_local_id();
    record[2] = get_sub_group_size();
    record[3] = sub_group_reduce_add(value);
    record[4] = sub_group_scan_inclusive_add(value);
    record[5] = sub_group_broadcast(value, 0);
}
