// Kernels whose work-items are long, for suspension_rows.py. A macro chooses one. Its time grows with `rounds`.

// Each stands in for `darts` of mix.cl, so that the baseline needs no host code for it.
#define KERNEL kernel void darts(global uint* hits, ulong count, uint rounds, uint rise)

#if defined(HASH)
typedef struct {
  uint digest[5];
  uint block[16];
} Hasher;

// Eighty steps in the manner of SHA-1.
void absorb(Hasher* hasher) {
  uint a = hasher->digest[0], b = hasher->digest[1], c = hasher->digest[2], d = hasher->digest[3], e = hasher->digest[4];
  uint* block = hasher->block;
#pragma unroll
  for (int step = 0; step < 80; ++step) {
    const uint mixed = block[(step + 13) & 15] ^ block[(step + 8) & 15] ^ block[(step + 2) & 15] ^ block[step & 15];
    block[step & 15] = rotate(mixed, 1u);
    const uint next = rotate(a, 5u) + (b ^ c ^ d) + e + block[step & 15] + 0x6ed9eba1;
    e = d, d = c, c = rotate(b, 30u), b = a, a = next;
  }
  hasher->digest[0] += a, hasher->digest[1] += b, hasher->digest[2] += c, hasher->digest[3] += d, hasher->digest[4] += e;
}

uint strengthen(Hasher* hasher, uint rounds) {
  uint key = 0;
  for (uint round = 0; round < rounds; ++round) {
    hasher->block[0] ^= hasher->digest[0] + round;
    absorb(hasher);
    key ^= hasher->digest[1];
  }
  return key;
}

KERNEL {
  Hasher hasher;
  for (int i = 0; i < 5; ++i) hasher.digest[i] = get_global_id(0) * 5 + i;
  for (int i = 0; i < 16; ++i) hasher.block[i] = i;
  uint sum = 0, part = 0;
  while (part++ < 3) sum += strengthen(&hasher, rounds);
  hits[get_global_id(0)] = sum;
}

#elif defined(ODE)
// A driven, damped pendulum, by the midpoint rule. It is chaotic, so any other rounding shows.
float2 slope(float2 state, float time) { return (float2)(state.y, 1.2f * cos(time) - sin(state.x) - 0.1f * state.y); }

float2 swing(float2 state, uint steps) {
  for (uint step = 0; step < steps; ++step) {
    const float time = (step % 4096) * (2 * M_PI_F / 4096);
    state += 0.002f * slope(state + 0.001f * slope(state, time), time);
  }
  return state;
}

KERNEL {
  hits[get_global_id(0)] = as_uint(swing((float2)(get_global_id(0) % 3000 * 1e-3f, 0), rounds).x);
}

#elif defined(DOUBLES)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
KERNEL {
  const double weight = 1 + get_global_id(0) * 1e-4;
  double total = 0, level = 0.3;
  for (uint function = 0; function < 283; ++function) {
    const double growth = 3.7 + 0.2 / (weight + function);
    for (uint period = 0; period < rounds; ++period) {
      level = growth * level * (1 - level);
      total += level * weight + period * 1e-9;
    }
  }
  hits[get_global_id(0)] = as_uint((float)total);
}

#elif defined(TIGHT)
KERNEL {
  uint bits = get_global_id(0);
  for (uint round = 0; round < rounds; ++round) bits = bits * 22695477u + (bits >> 9) + round;
  hits[get_global_id(0)] = bits;
}

#elif defined(PRODUCT)
// A compiler may fuse the products from before the loop into the sums within and after it.
KERNEL {
  const float base = 1.1f + get_global_id(0) * 1e-6f, restart = base * 0.37f, shift = restart * base;
  float x = 0.5f;
  for (uint round = 0; round < rounds; ++round) {
    x = shift - 1.3f * x * x;
    if (fabs(x) > 1.5f) x = restart;
  }
  hits[get_global_id(0)] = as_uint(x + base * restart);
}

#elif defined(CHAIN)
// Each operation needs the last one's result, so a compute unit is busy only with many groups on it.
KERNEL {
  uint bits = get_global_id(0);
  for (uint round = 0; round < rounds; ++round) bits = (bits ^ bits >> 15) * 2654435769u + round;
  hits[get_global_id(0)] = bits;
}

#elif defined(PHOTONS)
// Photons scatter through layers of tissue. Each item follows `rounds` of them, and keeps its own tallies.
#define LAYERS 4
#define RINGS 16

typedef struct {
  float bottom, absorption, scattering, anisotropy, refraction;
} Layer;

typedef struct {
  float3 place, heading;
  float weight, flight, time;
  int layer;
  uint bounces;
} Photon;

typedef struct {
  float absorbed[LAYERS], path[LAYERS], reflected[RINGS], transmitted, latest;
  uint bounces;
} Tallies;

constant Layer tissue[LAYERS] = {
    {0.1f, 0.4f, 40, 0.8f, 1.45f}, {0.3f, 0.2f, 25, 0.9f, 1.4f}, {0.7f, 0.1f, 12, 0.75f, 1.37f}, {1.5f, 0.3f, 18, 0.85f, 1.4f}};

// This lies above 0, and is at most 1.
float draw(uint4* random) {
  const uint mixed = random->x ^ random->x << 11;
  *random = (uint4)(random->yzw, random->w ^ random->w >> 19 ^ mixed ^ mixed >> 8);
  return ((random->w >> 8) + 1) * 0x1p-24f;
}

// By the phase function of Henyey and Greenstein.
void scatter(Photon* photon, float anisotropy, uint4* random) {
  const float squared = anisotropy * anisotropy, ratio = (1 - squared) / (1 - anisotropy + 2 * anisotropy * draw(random));
  const float along = clamp((1 + squared - ratio * ratio) / (2 * anisotropy), -1.0f, 1.0f);
  const float turn = 2 * M_PI_F * draw(random);
  const float3 axis = fabs(photon->heading.z) < 0.9f ? (float3)(0, 0, 1) : (float3)(1, 0, 0);
  const float3 side = normalize(cross(photon->heading, axis)), up = cross(photon->heading, side);
  photon->heading = normalize(along * photon->heading + sqrt(1 - along * along) * (cos(turn) * side + sin(turn) * up));
  photon->bounces++;
}

// Reflects or refracts it at a boundary, and returns whether it is still in the tissue.
bool cross_boundary(Photon* photon, uint4* random) {
  const int next = photon->layer + (photon->heading.z > 0 ? 1 : -1);
  const bool leaves = next < 0 || next == LAYERS;
  const float ratio = tissue[photon->layer].refraction / (leaves ? 1 : tissue[next].refraction);
  const float in = fabs(photon->heading.z), out = sqrt(fmax(0, 1 - ratio * ratio * (1 - in * in)));
  const float across = (ratio * in - out) / (ratio * in + out), within = (ratio * out - in) / (ratio * out + in);
  if (out == 0 || draw(random) <= (across * across + within * within) / 2) {
    photon->heading.z = -photon->heading.z;
    return true;
  }
  photon->heading = (float3)(ratio * photon->heading.xy, copysign(out, photon->heading.z));
  photon->layer = next;
  return !leaves;
}

void follow(Photon* photon, Tallies* tallies, uint4* random) {
  // The bound ends a photon that rounding has trapped.
  for (uint event = 0; event < 100000; ++event) {
    const Layer layer = tissue[photon->layer];
    const float extinction = layer.absorption + layer.scattering;
    if (photon->flight <= 0) photon->flight = -log(draw(random));
    const float top = photon->layer ? tissue[photon->layer - 1].bottom : 0;
    const float to_boundary = fabs(((photon->heading.z > 0 ? layer.bottom : top) - photon->place.z) / photon->heading.z);
    const bool hits = to_boundary < photon->flight / extinction;
    const float step = hits ? to_boundary : photon->flight / extinction;
    photon->place += step * photon->heading;
    photon->time += step * layer.refraction;
    photon->flight = hits ? photon->flight - step * extinction : 0;
    tallies->path[photon->layer] += step * photon->weight;
    if (hits) {
      if (cross_boundary(photon, random)) continue;
      if (photon->layer < 0)
        tallies->reflected[(int)fmin(length(photon->place.xy) * 8, RINGS - 1)] += photon->weight;
      else
        tallies->transmitted += photon->weight;
      return;
    }
    const float lost = photon->weight * layer.absorption / extinction;
    tallies->absorbed[photon->layer] += lost;
    photon->weight -= lost;
    if (photon->weight < 0.01f) {
      if (draw(random) > 0.1f) return;
      photon->weight *= 10;
    }
    scatter(photon, layer.anisotropy, random);
  }
}

KERNEL {
  uint4 random = ((uint4)(1, 2, 3, 4) + 4 * (uint)get_global_id(0)) * 2654435769u;
  Tallies tallies = {{0}};
  for (uint launched = 0; launched < rounds; ++launched) {
    Photon photon = {(float3)(0), (float3)(0, 0, 1), 1, 0, 0, 0, 0};
    follow(&photon, &tallies, &random);
    tallies.bounces += photon.bounces;
    tallies.latest = fmax(tallies.latest, photon.time);
  }
  uint sum = tallies.bounces + as_uint(tallies.transmitted) + as_uint(tallies.latest);
  for (int i = 0; i < LAYERS; ++i) sum = sum * 31 + as_uint(tallies.absorbed[i]) + as_uint(tallies.path[i]);
  for (int i = 0; i < RINGS; ++i) sum = sum * 31 + as_uint(tallies.reflected[i]);
  hits[get_global_id(0)] = sum;
}
#endif
