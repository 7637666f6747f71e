import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuantity } from '../../core/objects/units';
import { formatLabels, parseLabels } from '../shared/forms/labels';
import { formatTaint, parsePoolName, parseSize, parseTaints } from './input';

test.each([
  ['16Gi', '16Gi'],
  [' 16 GiB ', '16Gi'],
  ['16gi', '16Gi'],
  ['16G', '16G'],
  ['16 gb', '16G'],
  ['512m', '512M'],
  ['.5 TiB', '0.5Ti'],
  ['１６Ｇｉ', '16Gi'],
  ...['16', '', '0Gi', '-1Gi', '1,5Gi', '16 Gigs', '1e3G', '12345678Gi'].map((text) => [text, undefined]),
])('the size %j is %j', (text, size) => expect(parseSize(text)).toBe(size));

test('every size keeps its value, and fits the pattern of the HybridNodePool CRD', () => {
  const unit = fc.constantFrom('M', 'Mi', 'G', 'Gi', 'T', 'Ti');
  const typed = unit.chain((name) => fc.tuple(fc.constant(name), fc.mixedCase(fc.constantFrom(name, ` ${name}B`))));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9_999_999_999 }), typed, (thousandths, [name, spelling]) => {
      const size = parseSize(`${thousandths / 1000}${spelling}`)!;
      expect(size).toMatch(/^[0-9]{1,7}([.][0-9]+)?[MGT]i?$/);
      expect(parseQuantity(size)).toBe(parseQuantity(`${thousandths / 1000}${name}`));
    }),
  );
});

test('a name is lower-cased, and must be able to start a host name', () => {
  expect(parsePoolName(' GPU-1 ')).toBe('gpu-1');
  for (const text of ['', 'a.b', 'a b', '-a', 'a'.repeat(51)]) expect(parsePoolName(text)).toBeUndefined();
});

test.each([
  ['', {}],
  ['a = b,c=D\n e=f', { a: 'b', c: 'D', e: 'f' }],
  ['zone: east, rack: 4', { zone: 'east', rack: '4' }],
  ['node-role.kubernetes.io/gpu= tier=fast', { 'node-role.kubernetes.io/gpu': '', tier: 'fast' }],
  ...['gpu', 'a=b c', 'a=1, a=2', '=b', 'a==b', 'a=<b>'].map((text) => [text, undefined]),
])('the labels %j are %j', (text, labels) => expect(parseLabels(text)).toEqual(labels));

test.each([
  ['gpu = true : noschedule', [{ key: 'gpu', value: 'true', effect: 'NoSchedule' }]],
  [
    'a:NoExecute b=:NoSchedule',
    [
      { key: 'a', effect: 'NoExecute' },
      { key: 'b', effect: 'NoSchedule' },
    ],
  ],
  ...['gpu=true', 'gpu:Never', Array(51).fill('a:NoSchedule').join()].map((text) => [text, undefined]),
])('the taints %j are %j', (text, taints) => expect(parseTaints(text)).toEqual(taints));

test('labels and taints read back as they are written', () => {
  const word = fc.stringMatching(/^[A-Za-z0-9]([-_.a-z]{0,8}[a-z0-9])?$/);
  const key = fc.tuple(fc.constantFrom('', 'example.com/'), word).map((parts) => parts.join(''));
  const effect = fc.constantFrom('NoSchedule', 'PreferNoSchedule', 'NoExecute');
  fc.assert(
    fc.property(
      fc.dictionary(key, fc.oneof(word, fc.constant('')), { noNullPrototype: true }),
      fc.array(fc.record({ key, value: fc.option(word, { nil: undefined }), effect })),
      (labels, taints) => {
        expect(parseLabels(formatLabels(labels))).toEqual(labels);
        expect(parseTaints(taints.map(formatTaint).join(', '))).toEqual(taints);
      },
    ),
  );
});
