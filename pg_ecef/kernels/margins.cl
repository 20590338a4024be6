/*
 * Bounds how far a value may be from the host's, once a function that rounds differently has had a part in
 * it. A comparison or a rounding that so small a difference could turn is left to the host.
 */

/* OpenCL allows its functions 16 units in the last place, and the host's take less than one. */
#define OWN_ERROR 0x1p-47

/* The host reports an underflow. */
#define LEAST_INEXACT 1e-290

/* Of a term, for it to be summed here. */
#define SUMMED_ERROR 1e-11

/* Sets the margin of a marked step's result, and returns whether it has one. */
static bool follow_margins(global const EcefStep *step, const EcefWord *registers, double *margins)
{
    double a = registers[step->in[0]].f, b = registers[step->in[1]].f, size = fabs(registers[step->out].f);
    double ea = margins[step->in[0]], eb = margins[step->in[1]], margin = ea, room = INFINITY;

    switch (step->op) {
    case ECEF_OP_LT_F:
    case ECEF_OP_LE_F:
    case ECEF_OP_EQ_F:
        return ea + eb == 0 || fabs(a - b) > ea + eb;
    case ECEF_OP_FLOOR:
    case ECEF_OP_CEIL:
    case ECEF_OP_TRUNC:
        return ea == 0 || fabs(a - rint(a)) > ea;
    case ECEF_OP_ROUND:
    case ECEF_OP_TO_INT:
        return ea == 0 || (0.5 - fabs(a - rint(a)) > ea && fabs(a) > ea);
    case ECEF_OP_SELECT:
        margins[step->out] = registers[step->in[0]].i ? eb : margins[step->in[2]];
        return true;
    case ECEF_OP_ADD_F:
    case ECEF_OP_SUB_F:
        margin = ea + eb;
        break;
    case ECEF_OP_MUL_F:
        margin = fabs(a) * eb + fabs(b) * ea + ea * eb;
        break;
    case ECEF_OP_DIV_F:
        margin = 2 * (ea + size * eb) / fabs(b);
        room = fabs(b) - 2 * eb;
        break;
    case ECEF_OP_SQUARE:
        margin = (2 * fabs(a) + ea) * ea;
        break;
    case ECEF_OP_SQRT:
        margin = ea == 0 ? 0 : ea / size;
        room = ea == 0 ? room : a - ea;
        break;
    case ECEF_OP_ASIN:
    case ECEF_OP_ACOS:
        room = ea == 0 ? room : 1 - fabs(a) - ea;
        margin = ea / sqrt(room);
        break;
    case ECEF_OP_ATAN2: /* which jumps where its first operand changes sign */
        room = ea + eb == 0 ? room : fabs(a) - 2 * (ea + eb);
        margin = ea + eb == 0 ? 0 : 4 * (ea + eb) / (fabs(a) + fabs(b));
        break;
    default: /* Its slope is at most 1, or its operands are exact. */
        break;
    }
    margins[step->out] = margin + size * OWN_ERROR;
    return room > 0 && (size == 0 || size > LEAST_INEXACT);
}
