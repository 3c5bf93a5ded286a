# What the standard library has lost since Python 3.11. Whole modules are under `removed` in packages.yaml.
setup: |
  import configparser, unittest
  case = unittest.TestCase()
entries:
  - in: Python 3.12
    why: each of unittest's assertions has one name
    anywhere: true
    rewrite:
      $t.assertEquals($$rest): $t.assertEqual($$rest)
      $t.failUnlessEqual($$rest): $t.assertEqual($$rest)
      $t.assertNotEquals($$rest): $t.assertNotEqual($$rest)
      $t.failIfEqual($$rest): $t.assertNotEqual($$rest)
      $t.assertAlmostEquals($$rest): $t.assertAlmostEqual($$rest)
      $t.failUnlessAlmostEqual($$rest): $t.assertAlmostEqual($$rest)
      $t.assertNotAlmostEquals($$rest): $t.assertNotAlmostEqual($$rest)
      $t.failUnless($$rest): $t.assertTrue($$rest)
      $t.failIf($$rest): $t.assertFalse($$rest)
      $t.failUnlessRaises($$rest): $t.assertRaises($$rest)
      $t.assertRaisesRegexp($$rest): $t.assertRaisesRegex($$rest)
      $t.assertRegexpMatches($$rest): $t.assertRegex($$rest)
      $t.assertNotRegexpMatches($$rest): $t.assertNotRegex($$rest)
    before: case.assertEquals(1, 1)
    after: case.assertEqual(1, 1)
  - in: Python 3.12
    why: unittest's assert_ became assertTrue
    when: is_a($t, 'TestCase')
    rewrite: { $t.assert_($$rest): $t.assertTrue($$rest) }
    before: case.assert_(1)
    after: case.assertTrue(1)
  - in: Python 3.12
    why: SafeConfigParser became ConfigParser
    move: { configparser.SafeConfigParser: configparser.ConfigParser }
    before: configparser.SafeConfigParser().sections()
    after: configparser.ConfigParser().sections()
  - in: Python 3.12
    why: unittest's result class has only its public name
    move: { unittest._TextTestResult: unittest.TextTestResult }
    before: unittest._TextTestResult.separator1
    after: unittest.TextTestResult.separator1
